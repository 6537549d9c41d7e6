import { ArgumentError } from "../../shared/errors.ts";
import {
  type Arg,
  flag,
  kind,
  listOf,
  mapOf,
  oneOf,
  optional,
  readAs,
  text,
  words,
} from "../../shared/functions/args.ts";
import type { KeyStatus } from "../../shared/protocol/messages.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { MinionKey } from "../keys/keys.ts";
import {
  detailsByGroup,
  fingerprints,
  GROUP_NAMES,
  idsByGroup,
  type KeyAction,
  MASTER_KEY,
  matches,
  matching,
  reach,
  STATUSES,
  statusesNamed,
} from "../keys/listing.ts";
import { defineRunner, type Master, type RunnerDefinition } from "../services.ts";

type Picker = (key: MinionKey) => boolean;

const globs = kind("globs, in a list or between commas", (value) => readAs(words(), value)?.join(","))(
  "The minions' ids.",
);
const hash_type = optional(oneOf(["sha256"], "The digest of a fingerprint."));

const byGlob = kind<Picker>(globs.type, (value) => {
  const written = readAs(globs, value);
  return written === undefined ? undefined : ({ id }) => matches(id, written);
})(globs.doc);

const byGroup = kind<Picker>(`a mapping from ${Object.values(GROUP_NAMES).join(", ")} to ids`, (value) => {
  const groups = readAs(mapOf(listOf(text())), value);
  if (!groups || [...groups.keys()].some((name) => !Object.values(GROUP_NAMES).includes(name))) return undefined;
  return ({ id, status }) => groups.get(GROUP_NAMES[status])?.includes(id) ?? false;
})("The keys, as `key.name_match` lists them.");

const including = (status: KeyStatus): Arg<boolean> => optional(flag(`Also take keys that are ${status}.`), false);

/** Gives the groups that the picked ids are in afterwards. */
async function change({ keys }: Master, action: KeyAction, pick: Picker, statuses: KeyStatus[]): Promise<Dict> {
  const picked = (await keys.list()).filter(pick);
  await keys[action](picked.filter(({ status }) => statuses.includes(status)));
  const ids = new Set(picked.map(({ id }) => id));
  return idsByGroup((await keys.list()).filter(({ id }) => ids.has(id)));
}

const accepting = (match: Arg<Picker>): RunnerDefinition =>
  defineRunner({
    summary: "Accept pending keys.",
    args: { match, include_rejected: including("rejected"), include_denied: including("denied") },
    run: ({ match, include_rejected: rejected, include_denied: denied }, master) =>
      change(master, "accept", match, reach("accept", { rejected, denied })),
  });

const rejecting = (match: Arg<Picker>): RunnerDefinition =>
  defineRunner({
    summary: "Reject pending keys.",
    effect: "idempotent",
    args: { match, include_accepted: including("accepted"), include_denied: including("denied") },
    run: ({ match, include_accepted: accepted, include_denied: denied }, master) =>
      change(master, "reject", match, reach("reject", { accepted, denied })),
  });

const deleting = (match: Arg<Picker>): RunnerDefinition =>
  defineRunner({
    summary: "Delete keys, and close their connections.",
    effect: "idempotent",
    args: { match },
    run: ({ match }, master) => change(master, "delete", match, STATUSES),
  });

export const accept = accepting(byGlob);
export const accept_dict = accepting(byGroup);
export const reject = rejecting(byGlob);
export const reject_dict = rejecting(byGroup);
export const delete_dict = deleting(byGroup);
const remove = deleting(byGlob);

export { remove as delete };

async function listed({ keys }: Master, statuses: readonly KeyStatus[]): Promise<Dict> {
  const groups = idsByGroup(
    (await keys.list()).filter(({ status }) => statuses.includes(status)),
    statuses,
  );
  return statuses === STATUSES ? groups.set("local", [MASTER_KEY]) : groups;
}

export const list = defineRunner({
  summary: "List the keys of one status.",
  effect: "reads",
  args: { match: text("accepted, unaccepted (or pre), rejected, denied or all.") },
  run({ match }, master) {
    const statuses = statusesNamed(match);
    if (!statuses)
      throw new ArgumentError(`key.list: keys are accepted, unaccepted, rejected or denied; not '${match}'.`);
    return listed(master, statuses);
  },
});

export const list_all = defineRunner({
  summary: "List all keys.",
  effect: "reads",
  args: {},
  run: (_, master) => listed(master, STATUSES),
});

export const name_match = defineRunner({
  summary: "List the keys whose ids match.",
  effect: "reads",
  args: { match: globs },
  run: async ({ match }, { keys }) => idsByGroup(matching(await keys.list(), match)),
});

export const print = defineRunner({
  summary: "Give the public keys whose ids match: Ed25519, in base64.",
  effect: "reads",
  args: { match: globs },
  run: async ({ match }, { keys }) => detailsByGroup(matching(await keys.list(), match), (key) => key.publicKey),
});

export { print as key_str };

export const finger = defineRunner({
  summary: "Give the fingerprints of the keys whose ids match.",
  effect: "reads",
  args: { match: globs, hash_type },
  run: async ({ match }, { keys, identity }) => fingerprints(await keys.list(), identity.fingerprint, match),
});

export const finger_master = defineRunner({
  summary: "Give the master's fingerprint, for minions' `master_finger`.",
  effect: "reads",
  args: { hash_type },
  run: (_, { identity }) => fingerprints([], identity.fingerprint, MASTER_KEY),
});
