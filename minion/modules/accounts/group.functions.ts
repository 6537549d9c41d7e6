import { flag, integer, optional, words } from "../../../shared/functions/args.ts";
import { groupName as name, numberOrBlank, root, userName as username } from "./arguments.ts";
import { changing, each, reading } from "./define.ts";
import { addGroup, non_unique, renumberGroup, setMember, setMembers, system } from "./groups.ts";

export const info = reading(
  "A group's entry, or an empty mapping if there is no such group.",
  { name, root },
  async (accounts, args) => (await accounts.group(args.name)) ?? {},
);

export const getent = reading(
  "Every group's entry.",
  { refresh: optional(flag("Nothing is cached, so the answer is always fresh."), false), root },
  async (accounts) => each(await accounts.names("group"), (one) => accounts.group(one)),
);

export const add = changing(
  "Add a group.",
  { name, gid: optional(numberOrBlank("Its number. Default: the next free one.")), system, root, non_unique },
  addGroup,
);

const remove = changing("Remove a group.", { name, root }, (accounts, args) => accounts.run(["groupdel", args.name]));

export const chgid = changing(
  "Change a group's number.",
  { name, gid: integer("The number."), root, non_unique },
  renumberGroup,
);

export const adduser = changing("Add a user to a group.", { name, username, root }, (accounts, args) =>
  setMember(accounts, args.name, args.username, true),
);

export const deluser = changing("Take a user out of a group.", { name, username, root }, async (accounts, args) => {
  if ((await accounts.group(args.name))?.members.includes(args.username) === false) return;
  await setMember(accounts, args.name, args.username, false);
});

export const members = changing(
  "Set a group's members.",
  { name, members_list: words("The users."), root },
  (accounts, args) => setMembers(accounts, args.name, args.members_list),
);

export { remove as delete };
