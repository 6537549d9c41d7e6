import { flag, optional } from "../../../shared/functions/args.ts";
import { change, defineState, type Report, unchanged } from "../../../shared/functions/state.ts";
import { type Data, equal, type Value } from "../../../shared/values/value.ts";
import { isFolder } from "../file/paths.ts";
import { userName } from "./arguments.ts";
import { Accounts, type User } from "./database.ts";
import { type Drift, describeDrift, mendAll } from "./mend.ts";
import { checkHash, REDACTED } from "./passwords.ts";
import {
  concernsShadow,
  presentArguments,
  shadowDrift,
  userDrift,
  type WantedUser,
  wantedAgeing,
  wantedGroups,
} from "./user-drift.ts";
import { addUser, removeUser } from "./users.ts";

async function create(accounts: Accounts, wanted: WantedUser): Promise<Report> {
  await addUser(accounts, { ...wanted, groups: await wantedGroups(accounts, wanted) });
  const user = await accounts.existingUser(wanted.name);
  const changes: Record<string, Data> = { ...user, home: wanted.createhome ? user.home : "" };
  const failure = await mendAll(await shadowDrift(accounts, { ...wanted, enforce_password: true }));
  if (failure) return { result: false, changes, comment: `The user ${user.name} was added, but: ${failure}` };
  if (wanted.password || wanted.empty_password) changes.password = wanted.empty_password ? "" : REDACTED;
  for (const { argument, days } of wantedAgeing(wanted)) changes[argument] = days;
  return { changes, comment: `The user ${user.name} was added` };
}

async function update(accounts: Accounts, user: User, wanted: WantedUser, drift: Drift[]): Promise<Report> {
  const { name } = user;
  const readShadow = async (): Promise<Record<string, Value>> =>
    (concernsShadow(wanted) && (await accounts.shadow(name))) || {};
  const before: Record<string, Value> = { ...user, ...(await readShadow()) };
  const hadHome = isFolder(user.home);
  const failure = await mendAll(drift);
  const now = await accounts.existingUser(name);
  const after = Object.entries({ ...now, ...(await readShadow()) });
  const changes = new Map(after.filter(([key, value]) => !equal(value, before[key])));
  if (changes.has("passwd")) changes.set("passwd", REDACTED);
  if (!hadHome && isFolder(now.home)) changes.set("home", now.home);
  const left = failure ? [] : await userDrift(accounts, now, wanted);
  const reason = failure ?? (left.length ? `These could not be changed:\n${describeDrift(left)}` : undefined);
  return { result: reason === undefined, changes, comment: reason ?? `The user ${name} was updated` };
}

export const present = defineState({
  summary: "Keep a user, with their groups, home and password.",
  notes:
    "It needs `useradd` and its kin, and `openssl` for `hash_password`, which makes SHA-512 hashes. " +
    "A changed `home` is made anew: the old one is not moved.",
  args: presentArguments,
  async plan(wanted, context) {
    const { name } = wanted;
    if (!wanted.hash_password) checkHash(wanted.password ?? "");
    const accounts = new Accounts(context);
    const user = await accounts.user(name);
    if (!user) return change({}, () => create(accounts, wanted), `The user ${name} would be added`);
    const drift = await userDrift(accounts, user, wanted);
    if (!drift.length) return unchanged(`The user ${name} is as wanted`);
    const comment = `These would change for the user ${name}:\n${describeDrift(drift)}`;
    return change({}, () => update(accounts, user, wanted, drift), comment);
  },
});

export const absent = defineState({
  summary: "Keep a user from existing.",
  args: {
    name: userName,
    purge: optional(flag("Remove their home and mail too."), false),
    force: optional(flag("Remove them even while they are logged in."), false),
  },
  async plan({ name, purge, force }, context) {
    const accounts = new Accounts(context);
    const user = await accounts.user(name);
    if (!user) return unchanged(`There is no user ${name}`);
    const apply = async (): Promise<Report> => {
      const failure = await mendAll([{ what: name, mend: () => removeUser(accounts, name, purge, force) }]);
      const changes = new Map<string, string>();
      for (const group of user.groups) if (!(await accounts.group(group))) changes.set(`${group} group`, "removed");
      if (!(await accounts.user(name))) changes.set(name, "removed");
      return { result: failure === undefined, changes, comment: failure ?? `The user ${name} was removed` };
    };
    return change({}, apply, `The user ${name} would be removed`);
  },
});
