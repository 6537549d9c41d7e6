import { flag, optional } from "../../../shared/functions/args.ts";
import { type Accounts, option, when } from "./database.ts";

export const system = optional(flag("Number a new group as a system group."), false);
export const non_unique = optional(flag("Allow a `gid` that another group has."), false);

export interface GroupEntry {
  readonly name: string;
  readonly gid?: number | "";
  readonly system?: boolean;
  readonly non_unique: boolean;
}

const numbering = ({ gid, non_unique }: GroupEntry): string[] => [
  ...option("-g", gid),
  ...when(non_unique && typeof gid === "number", "-o"),
];

export const addGroup = (accounts: Accounts, group: GroupEntry): Promise<void> =>
  accounts.run(["groupadd", ...numbering(group), ...when(group.system, "-r"), group.name]);

export const renumberGroup = (accounts: Accounts, group: GroupEntry): Promise<void> =>
  accounts.run(["groupmod", ...numbering(group), group.name]);

export const setMembers = (accounts: Accounts, group: string, members: readonly string[]): Promise<void> =>
  accounts.run(["gpasswd", "--members", members.join(","), group]);

export const setMember = (accounts: Accounts, group: string, user: string, isMember: boolean): Promise<void> =>
  accounts.run(["gpasswd", isMember ? "--add" : "--delete", user, group]);
