// Keys in Salt's terms: groups by status, picked by globs. `salt-key` and the wheel functions share them.
import type { KeyStatus } from "../../shared/protocol/messages.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { MinionKey } from "./keys.ts";

export type KeyAction = "accept" | "reject" | "delete";

export const GROUP_NAMES: Readonly<Record<KeyStatus, string>> = {
  accepted: "minions",
  pending: "minions_pre",
  rejected: "minions_rejected",
  denied: "minions_denied",
};

export const STATUSES = Object.keys(GROUP_NAMES) as KeyStatus[];

/** The name under which the master's own key is listed, in the group `local`. */
export const MASTER_KEY = "master.pub";

/** The statuses that a word such as `acc`, `pre`, `unaccepted` or `all` stands for. */
export function statusesNamed(word: string): KeyStatus[] | undefined {
  if (word.startsWith("all")) return STATUSES;
  if (/^(pre|un|pend)/.test(word)) return ["pending"];
  const found = STATUSES.find((status) => word.startsWith(status.slice(0, 3)));
  return found && [found];
}

/** `globs` are between commas. */
export const matches = (id: string, globs: string): boolean =>
  globs.split(",").some((glob) => fnmatch(id, glob.trim()));

export const matching = (keys: readonly MinionKey[], globs: string): MinionKey[] =>
  keys.filter(({ id }) => matches(id, globs));

/** The statuses of the keys that an action touches: the pending, and those that the user includes. */
export function reach(action: KeyAction, included: Partial<Record<KeyStatus, boolean>>): KeyStatus[] {
  if (action === "delete") return STATUSES;
  const reached = action === "accept" ? "accepted" : "rejected";
  return STATUSES.filter((status) => status === "pending" || (included[status] && status !== reached));
}

function group<T>(
  keys: readonly MinionKey[],
  always: readonly KeyStatus[],
  make: (keys: MinionKey[]) => T,
): [string, T][] {
  return STATUSES.flatMap((status) => {
    const members = keys.filter((key) => key.status === status);
    return members.length || always.includes(status) ? [[GROUP_NAMES[status], make(members)]] : [];
  });
}

/** Each group with its ids. An empty group is left out, unless it is among `always`. */
export const idsByGroup = (keys: readonly MinionKey[], always: readonly KeyStatus[] = []): Dict =>
  new Map(group(keys, always, (members) => members.map(({ id }) => id)));

/** Each group that has keys, with one detail of each. */
export const detailsByGroup = (keys: readonly MinionKey[], detail: (key: MinionKey) => string): Dict =>
  new Map(group(keys, [], (members) => new Map(members.map((key) => [key.id, detail(key)]))));

/** The fingerprints that globs pick, the master's own among them. */
export function fingerprints(keys: readonly MinionKey[], master: string | undefined, globs: string): Dict {
  const found = detailsByGroup(matching(keys, globs), (key) => key.fingerprint);
  return master && matches(MASTER_KEY, globs) ? new Map([["local", new Map([[MASTER_KEY, master]])], ...found]) : found;
}
