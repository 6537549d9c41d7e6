import { UserError } from "../../../shared/errors.ts";
import type { Bound } from "../../../shared/functions/args.ts";
import type { newUserArguments } from "./arguments.ts";
import { type Accounts, GECOS, type Gecos, option, when } from "./database.ts";

export type NewUser = Omit<Bound<typeof newUserArguments>, "root">;

/** The comment field, with the parts that are not given kept from `old`. */
export const gecosText = (wanted: Partial<Gecos>, old?: Gecos): string =>
  GECOS.map((part) => wanted[part] ?? old?.[part] ?? "")
    .join(",")
    .replace(/,+$/, "");

export const idOrName = (group: string): string | number => (/^\d+$/.test(group) ? Number(group) : group);

export async function insistOnGroups(accounts: Accounts, groups: readonly string[]): Promise<void> {
  const missing: string[] = [];
  for (const group of groups) if (!(await accounts.group(idOrName(group)))) missing.push(group);
  if (missing.length)
    throw new UserError(`These groups do not exist: ${missing.join(", ")}. Make them with group.present.`);
}

export async function addUser(accounts: Accounts, user: NewUser): Promise<void> {
  const { name, usergroup, groups = [] } = user;
  // useradd refuses to make the user's own group if it is there already.
  const hasOwnGroup = (usergroup ?? groups.includes(name)) && (await accounts.group(name));
  const gid = user.gid || (hasOwnGroup ? name : undefined);
  const others = groups.filter((group) => group !== name || user.gid);
  await insistOnGroups(accounts, [...(gid ? [gid] : []), ...others]);
  const uid = option("-u", user.uid);
  await accounts.run([
    "useradd",
    ...uid,
    ...when(!user.unique && uid.length > 0, "-o"),
    ...(gid ? ["-g", gid] : when(usergroup, "-U")),
    ...when(usergroup === false, "-N"),
    ...option("-G", others.join(",")),
    ...option("-d", user.home),
    ...option("-s", user.shell),
    ...option("-c", gecosText(user)),
    user.createhome ? "-m" : "-M",
    ...when(user.nologinit, "-l"),
    ...when(user.system, "-r"),
    name,
  ]);
}

export const removeUser = (accounts: Accounts, name: string, purge: boolean, force: boolean): Promise<void> =>
  accounts.run(["userdel", ...when(purge, "-r"), ...when(force, "-f"), name]);
