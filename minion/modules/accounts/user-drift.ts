// How a user differs from what `user.present` asks for, and the commands that mend it.
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, optional, secret, text, unsupported, words } from "../../../shared/functions/args.ts";
import { isFolder } from "../file/paths.ts";
import { makeFolder } from "../file/permissions.ts";
import { newUserArguments, numberOrBlank } from "./arguments.ts";
import { type Accounts, GECOS, type Shadow, type User, when } from "./database.ts";
import type { Drift } from "./mend.ts";
import { AGEING, hashLike, setHash, setLocked, unlocked } from "./passwords.ts";
import { gecosText, idOrName, insistOnGroups } from "./users.ts";

const { root: _, ...shared } = newUserArguments;
const windowsOnly = unsupported("it is for Windows.");

export const presentArguments = {
  ...shared,
  groups: optional(words("The other groups. Default: those that the user is in.")),
  optional_groups: optional(words("More groups, of which those that do not exist are left out."), []),
  remove_groups: optional(flag("Take the user out of the groups that are not listed."), true),
  allow_uid_change: optional(
    flag("Change the number of an existing user. Files outside the home keep the old one."),
    false,
  ),
  allow_gid_change: optional(flag("The same, for the primary group."), false),
  password: optional(secret(text("The password's hash."))),
  hash_password: optional(flag("`password` is in clear text, and is to be hashed."), false),
  enforce_password: optional(flag("Set the password even if the user has one already."), true),
  empty_password: optional(flag("Let the user have no password."), false),
  password_lock: optional(flag("Whether the password is locked. A user who has none stays locked.")),
  date: optional(numberOrBlank("When the password was last changed, in days since 1970.")),
  mindays: optional(numberOrBlank("The fewest days between changes of the password.")),
  maxdays: optional(numberOrBlank("The most days between them.")),
  inactdays: optional(numberOrBlank("How many days after the password expires the account is closed.")),
  warndays: optional(numberOrBlank("How many days before it expires the user is warned.")),
  expire: optional(numberOrBlank("When the account expires, in days since 1970. -1 is never; 0 leaves it as it is.")),
  win_homedrive: windowsOnly,
  win_profile: windowsOnly,
  win_logonscript: windowsOnly,
  win_description: windowsOnly,
};

export type WantedUser = Bound<typeof presentArguments>;

/** The listed groups, by name where they exist, and those of the optional ones that exist. */
export async function wantedGroups(accounts: Accounts, wanted: WantedUser): Promise<string[] | undefined> {
  const names: string[] = [];
  for (const group of wanted.groups ?? []) names.push((await accounts.group(idOrName(group)))?.name ?? group);
  for (const group of wanted.optional_groups) if (await accounts.group(group)) names.push(group);
  return wanted.groups || names.length ? [...new Set(names)] : undefined;
}

const modifying = (accounts: Accounts, user: User, what: string, options: string[]): Drift => ({
  what,
  mend: () => accounts.run(["usermod", ...options, user.name]),
});

function refuseRenumbering(kind: "uid" | "gid", from: number, to: string | number): never {
  throw new UserError(
    `The ${kind} would change from ${from} to ${to}, and files would keep the old one. To allow that, set allow_${kind}_change: True.`,
  );
}

async function numberDrift(accounts: Accounts, user: User, wanted: WantedUser): Promise<Drift[]> {
  const drift: Drift[] = [];
  const { uid } = wanted;
  if (typeof uid === "number" && uid !== user.uid) {
    if (!wanted.allow_uid_change) refuseRenumbering("uid", user.uid, uid);
    drift.push(modifying(accounts, user, `uid: ${uid}`, ["-u", String(uid), ...when(!wanted.unique, "-o")]));
  }
  const primary = wanted.gid || (wanted.usergroup && (await accounts.group(user.name))?.name);
  if (primary && primary !== String(user.gid) && (await accounts.group(primary))?.gid !== user.gid) {
    if (!wanted.allow_gid_change) refuseRenumbering("gid", user.gid, primary);
    drift.push(modifying(accounts, user, `gid: ${primary}`, ["-g", primary]));
  }
  return drift;
}

async function groupDrift(accounts: Accounts, user: User, wanted: WantedUser, isMoving: boolean): Promise<Drift[]> {
  const groups = await wantedGroups(accounts, wanted);
  if (!groups) return [];
  const listed = accounts.memberships(user.name);
  // A user who gets another primary group is in the old one only if that lists them.
  const primary = isMoving ? undefined : (await accounts.group(user.gid))?.name;
  const joins = groups.filter((group) => !(isMoving ? listed : user.groups).includes(group));
  const stays = (group: string): boolean => !wanted.remove_groups || [...groups, primary, user.name].includes(group);
  if (!joins.length && listed.every(stays)) return [];
  const all = [...listed.filter(stays), ...joins].sort();
  const mend = async (): Promise<void> => {
    await insistOnGroups(accounts, joins);
    await accounts.run(["usermod", "-G", all.join(","), user.name]);
  };
  return [{ what: `groups: ${all.join(", ") || "none"}`, mend }];
}

function entryDrift(accounts: Accounts, user: User, wanted: WantedUser): Drift[] {
  const drift: Drift[] = [];
  const { home, shell } = wanted;
  if (home && home !== user.home) drift.push(modifying(accounts, user, `home: ${home}`, ["-d", home]));
  if (shell && shell !== user.shell) drift.push(modifying(accounts, user, `shell: ${shell}`, ["-s", shell]));
  const parts = GECOS.filter((part) => wanted[part] !== undefined && wanted[part] !== user[part]);
  const what = parts.map((part) => `${part}: ${wanted[part]}`).join("\n");
  if (parts.length) drift.push(modifying(accounts, user, what, ["-c", gecosText(wanted, user)]));
  const folder = home || user.home;
  if (wanted.createhome && path.isAbsolute(folder) && !isFolder(folder)) {
    const mend = async (): Promise<void> => {
      const { uid, gid } = await accounts.existingUser(user.name);
      makeFolder(path.dirname(folder), { mode: 0o755 });
      makeFolder(folder, { user: String(uid), group: String(gid), mode: 0o755 });
    };
    drift.push({ what: `the missing folder ${folder}`, mend });
  }
  return drift;
}

async function wantedHash(accounts: Accounts, old: string, wanted: WantedUser): Promise<string | undefined> {
  if (wanted.empty_password) return "";
  const hasNone = /^!+$/.test(old);
  if (!wanted.password || !(wanted.enforce_password || hasNone)) return undefined;
  return wanted.hash_password ? hashLike(accounts.context, wanted.password, old) : wanted.password;
}

async function passwordDrift(accounts: Accounts, { name, passwd }: Shadow, wanted: WantedUser): Promise<Drift[]> {
  const lock = wanted.password_lock;
  const hash = await wantedHash(accounts, passwd, wanted);
  const isSame = hash === undefined || (lock === undefined ? hash === passwd : unlocked(hash) === unlocked(passwd));
  if (!isSame || (hash === "" && lock === false && passwd)) {
    const stored = lock === undefined ? hash : `${lock ? "!" : ""}${unlocked(hash ?? "")}`;
    return [{ what: "the password", mend: () => setHash(accounts, name, stored ?? "") }];
  }
  // Unlocking a user who has no password would let anyone in.
  if (lock === undefined || lock === passwd.startsWith("!") || (!lock && !unlocked(passwd))) return [];
  return [{ what: `password_lock: ${lock ? "True" : "False"}`, mend: () => setLocked(accounts, name, lock) }];
}

/** The ageing arguments that are given. */
export const wantedAgeing = (wanted: WantedUser): ((typeof AGEING)[number] & { days: number })[] =>
  AGEING.flatMap((one) => {
    const days = wanted[one.argument];
    return typeof days !== "number" || (one.argument === "expire" && days === 0) ? [] : { ...one, days };
  });

export const concernsShadow = (wanted: WantedUser): boolean =>
  Boolean(
    wanted.password || wanted.empty_password || wanted.password_lock !== undefined || wantedAgeing(wanted).length,
  );

export async function shadowDrift(accounts: Accounts, wanted: WantedUser): Promise<Drift[]> {
  if (!concernsShadow(wanted)) return [];
  const shadow = await accounts.shadow(wanted.name);
  if (!shadow)
    throw new UserError(`${wanted.name} has no entry in /etc/shadow, so its password cannot be managed. Run pwconv.`);
  const password = await passwordDrift(accounts, shadow, wanted);
  // Setting a password also sets its date.
  const ageing = wantedAgeing(wanted).filter(
    ({ field, days }) => shadow[field] !== days || (field === "lstchg" && password.length),
  );
  const mend = (flag: string, days: number): Promise<void> => accounts.run(["chage", flag, String(days), wanted.name]);
  return [
    ...password,
    ...ageing.map(({ argument, flag, days }) => ({ what: `${argument}: ${days}`, mend: () => mend(flag, days) })),
  ];
}

export async function userDrift(accounts: Accounts, user: User, wanted: WantedUser): Promise<Drift[]> {
  const numbers = await numberDrift(accounts, user, wanted);
  const isMoving = numbers.some(({ what }) => what.startsWith("gid"));
  const groups = await groupDrift(accounts, user, wanted, isMoving);
  return [...numbers, ...groups, ...entryDrift(accounts, user, wanted), ...(await shadowDrift(accounts, wanted))];
}
