// The tokens and keys of the machines that the master makes.
import * as v from "valibot";
import { UserError } from "../../shared/errors.ts";
import type { Master } from "../services.ts";
import { defineControl } from "./method.ts";

/** The label that says who made a minion's machine. */
const ORIGIN = "cloud";

const isFrom = async ({ minions }: Master, id: string, origin: string): Promise<boolean> =>
  (await minions.get(id))?.labels.get(ORIGIN) === origin;

async function keysOf({ keys }: Master, id: string): ReturnType<Master["keys"]["list"]> {
  return (await keys.list()).filter((key) => key.id === id);
}

async function forget(master: Master, id: string): Promise<boolean> {
  const own = await keysOf(master, id);
  if (own.length) await master.keys.delete(own);
  return own.length > 0;
}

export const invite = defineControl({
  summary: "Make the join token of a new machine. The key of an earlier machine of the same id and origin is deleted.",
  args: v.object({
    id: v.string(),
    origin: v.string(),
    ttlSeconds: v.number(),
    labels: v.map(v.string(), v.string()),
    isFresh: v.boolean(),
    user: v.string(),
  }),
  async run({ id, origin, ttlSeconds, labels, isFresh, user }, master) {
    if (isFresh && (await isFrom(master, id, origin))) await forget(master, id);
    if (isFresh && (await keysOf(master, id)).some(({ status }) => status === "accepted" || status === "rejected")) {
      throw new UserError(
        `Another machine has the key of the minion '${id}'. Choose another name, or delete that key.`,
      );
    }
    const request = { ttlSeconds, uses: 1, ids: id, labels: new Map(labels).set(ORIGIN, origin), user };
    return { token: (await master.tokens.create(request)).token, fingerprint: master.identity.fingerprint };
  },
});

export const dismiss = defineControl({
  summary: "End the tokens of a machine that is gone, and delete its key. True if it had one.",
  args: v.object({ id: v.string(), origin: v.optional(v.string()) }),
  async run({ id, origin }, master) {
    for (const { name, ids, labels } of await master.tokens.list()) {
      const isOwn = labels.has(ORIGIN) && (origin === undefined || labels.get(ORIGIN) === origin);
      if (ids === id && isOwn) await master.tokens.revoke(name);
    }
    return (origin === undefined || (await isFrom(master, id, origin))) && forget(master, id);
  },
});

export const knows = defineControl({
  summary: "Whether a minion joined with the token of a machine of this origin.",
  args: v.object({ id: v.string(), origin: v.string() }),
  run: ({ id, origin }, master) => isFrom(master, id, origin),
});
