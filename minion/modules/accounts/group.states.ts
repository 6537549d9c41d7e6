import { type Bound, optional, words } from "../../../shared/functions/args.ts";
import { change, defineState, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import { equal, toValue } from "../../../shared/values/value.ts";
import { groupName, numberOrBlank } from "./arguments.ts";
import { Accounts, type Group } from "./database.ts";
import { addGroup, non_unique, renumberGroup, setMember, setMembers, system } from "./groups.ts";
import { type Drift, describeDrift, mendAll } from "./mend.ts";

const presentArguments = {
  name: groupName,
  gid: optional(numberOrBlank("The group's number. Default: the next free one.")),
  system,
  addusers: optional(words("Users who must be members."), []),
  delusers: optional(words("Users who must not be."), []),
  members: optional(words("All of its members.")),
  non_unique,
};

type Wanted = Bound<typeof presentArguments>;

function memberDrift(
  accounts: Accounts,
  old: readonly string[],
  { name, members, addusers, delusers }: Wanted,
): Drift[] {
  if (members) {
    const unique = [...new Set(members)];
    if (equal([...unique].sort(), [...old].sort())) return [];
    return [{ what: `members: ${unique.join(", ") || "none"}`, mend: () => setMembers(accounts, name, unique) }];
  }
  const moving = (users: string[], joins: boolean): Drift[] =>
    [...new Set(users)]
      .filter((user) => old.includes(user) !== joins)
      .map((user) => ({
        what: `${user} ${joins ? "joins" : "leaves"}`,
        mend: () => setMember(accounts, name, user, joins),
      }));
  return [...moving(addusers, true), ...moving(delusers, false)];
}

async function create(accounts: Accounts, wanted: Wanted): Promise<Report> {
  await addGroup(accounts, wanted);
  const failure = await mendAll(memberDrift(accounts, [], wanted));
  const comment = `The group ${wanted.name} was added${failure ? `, but: ${failure}` : ""}`;
  return { result: failure === undefined, changes: await accounts.group(wanted.name), comment };
}

async function update(accounts: Accounts, group: Group, drift: Drift[]): Promise<Report> {
  const failure = await mendAll(drift);
  // Trees and reports know this text of Salt's as the shape of the changes.
  const changes = { Final: "All changes applied successfully" };
  if (!failure) return { changes, comment: `The group ${group.name} was updated:\n${describeDrift(drift)}` };
  const now = await accounts.group(group.name);
  return { result: false, changes: equal(toValue(now), toValue(group)) ? {} : now, comment: failure };
}

export const present = defineState({
  summary: "Keep a group, with its number and members.",
  notes: "It needs `groupadd` and its kin.",
  args: presentArguments,
  async plan(wanted, context) {
    const { name, gid, addusers, delusers } = wanted;
    if (wanted.members && addusers.length + delusers.length)
      return failed("Give either members, or addusers and delusers.");
    const both = addusers.find((user) => delusers.includes(user));
    if (both) return failed(`${both} is in both addusers and delusers.`);
    const accounts = new Accounts(context);
    const group = await accounts.group(name);
    if (!group) return change({}, () => create(accounts, wanted), `The group ${name} would be added`);
    const drift = memberDrift(accounts, group.members, wanted);
    if (typeof gid === "number" && gid !== group.gid) {
      drift.unshift({ what: `gid: ${gid}`, mend: () => renumberGroup(accounts, wanted) });
    }
    if (!drift.length) return unchanged(`The group ${name} is as wanted`);
    return change(
      {},
      () => update(accounts, group, drift),
      `These would change for the group ${name}:\n${describeDrift(drift)}`,
    );
  },
});

export const absent = defineState({
  summary: "Keep a group from existing.",
  args: { name: groupName },
  async plan({ name }, context) {
    const accounts = new Accounts(context);
    if (!(await accounts.group(name))) return unchanged(`There is no group ${name}`);
    const apply = async (): Promise<Report> => {
      await accounts.run(["groupdel", name]);
      return { changes: { [name]: "" }, comment: `The group ${name} was removed` };
    };
    return change({}, apply, `The group ${name} would be removed`);
  },
});
