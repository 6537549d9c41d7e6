// Users, groups and passwords: read from the files and NSS, changed through the shadow suite, which locks the files.
import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { which } from "../../../shared/host/exec.ts";

type Table = "passwd" | "group" | "shadow";

/** The parts of the comment field, in order. */
export const GECOS = ["fullname", "roomnumber", "workphone", "homephone", "other"] as const;
export type Gecos = Record<(typeof GECOS)[number], string>;

export type User = Gecos & {
  gid: number;
  groups: string[];
  home: string;
  name: string;
  passwd: string;
  shell: string;
  uid: number;
};

export type Group = { name: string; passwd: string; gid: number; members: string[] };

/** Each number is a count of days, or -1 for none. */
export type Shadow = { name: string; passwd: string } & Record<
  "lstchg" | "min" | "max" | "warn" | "inact" | "expire",
  number
>;

const rowsOf = (text: string): string[][] =>
  text
    .split("\n")
    .filter((line) => /^[^#+-].*:/.test(line))
    .map((line) => line.split(":"));

const groupOf = ([name = "", passwd = "", gid, members = ""]: string[]): Group => ({
  name,
  passwd,
  gid: Number(gid),
  members: members.split(",").filter(Boolean),
});

export class Accounts {
  /** With `root`, they are those of the system whose files are in that folder. */
  constructor(
    readonly context: Context,
    private readonly root = "",
  ) {}

  #local(table: Table): string[][] {
    return rowsOf(readIfThere(`${this.root}/etc/${table}`)?.toString() ?? "");
  }

  async #ask(table: Table, ...keys: string[]): Promise<string[][]> {
    if (this.root || !which("getent")) return [];
    return rowsOf((await this.context.exec(["getent", table, ...keys])).stdout);
  }

  /** The files come first, as reading them needs no process. */
  async #find(table: Table, key: string | number): Promise<string[] | undefined> {
    const isIt = (row: string[]): boolean => row[typeof key === "number" ? 2 : 0] === String(key);
    return this.#local(table).find(isIt) ?? (await this.#ask(table, String(key))).find(isIt);
  }

  async names(table: Table): Promise<string[]> {
    return [...new Set([...this.#local(table), ...(await this.#ask(table))].map(([name = ""]) => name))];
  }

  async group(nameOrId: string | number): Promise<Group | undefined> {
    const row = await this.#find("group", nameOrId);
    return row && groupOf(row);
  }

  /** The groups of this machine's own that list a user. They are the ones that it can be taken out of. */
  memberships(user: string): string[] {
    const groups = this.#local("group").map(groupOf);
    return groups.filter(({ members }) => members.includes(user)).map(({ name }) => name);
  }

  async #groupsOf(user: string, gid: number): Promise<string[]> {
    const names = this.memberships(user);
    const local = new Set(this.#local("group").map((row) => Number(row[2])));
    const all = this.root ? [] : ((await this.context.exec(["id", "-G", "--", user])).stdout.match(/\d+/g) ?? []);
    for (const id of [gid, ...all.map(Number).filter((one) => !local.has(one))]) {
      const group = await this.group(id);
      if (group) names.push(group.name);
    }
    return [...new Set(names)].sort();
  }

  async user(wanted: string): Promise<User | undefined> {
    const row = await this.#find("passwd", wanted);
    if (!row) return undefined;
    const [name = "", passwd = "", uid, gid, gecos = "", home = "", shell = ""] = row;
    const [fullname = "", roomnumber = "", workphone = "", homephone = "", ...other] = gecos.split(",");
    const groups = await this.#groupsOf(name, Number(gid));
    const comment = { fullname, roomnumber, workphone, homephone, other: other.join(",") };
    return { gid: Number(gid), groups, home, name, passwd, shell, uid: Number(uid), ...comment };
  }

  async existingUser(name: string): Promise<User> {
    const user = await this.user(name);
    if (!user) throw new UserError(`The user '${name}' does not exist.`);
    return user;
  }

  async shadow(user: string): Promise<Shadow | undefined> {
    const row = await this.#find("shadow", user);
    if (!row) return undefined;
    const days = (field: number): number => Number(row[field] || -1);
    const ageing = { lstchg: days(2), min: days(3), max: days(4), warn: days(5), inact: days(6), expire: days(7) };
    return { name: user, passwd: row[1] ?? "", ...ageing };
  }

  /** Runs one of the suite's programs, which must succeed. */
  async run([program = "", ...words]: readonly string[], input?: string): Promise<void> {
    if (!which(program)) {
      throw new UserError(
        `The program '${program}' is not installed, and BusyBox's adduser and addgroup are not supported. ` +
          "Install the package shadow (Alpine, SUSE), passwd (Debian) or shadow-utils (Red Hat).",
      );
    }
    await this.context.exec([program, ...(this.root ? ["--root", this.root] : []), ...words], { input, check: true });
  }
}

/** An option with its value, or nothing if there is no value. */
export const option = (flag: string, value: string | number | undefined): string[] =>
  value === undefined || value === "" ? [] : [flag, String(value)];

export const when = (condition: boolean | undefined, flag: string): string[] => (condition ? [flag] : []);
