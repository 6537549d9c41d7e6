// What a worker's `Fleet` needs beyond jobs and runners.
import * as v from "valibot";
import type { BusEvent, Life, Presence } from "../../shared/functions/fleet.ts";
import { sleepUntil } from "../../shared/functions/journal.ts";
import { listSchema, targetSchema } from "../../shared/protocol/methods.ts";
import type { Incarnation } from "../keys/keys.ts";
import { defineControl } from "./method.ts";

export const newJid = defineControl({
  summary: "A job id that no job has.",
  args: v.object({}),
  run: (_params, { jobs }) => jobs.newJid(),
});

export const prepare = defineControl({
  summary: "The minions that a target names, and an id for a job on them.",
  args: targetSchema,
  run: async (target, { minions, jobs }) => ({ minions: await minions.resolve(target), jid: jobs.newJid() }),
});

export const repeatable = defineControl({
  summary: "Whether a runner or wheel function may be repeated when it was cut off.",
  args: v.object({ kind: v.picklist(["runner", "wheel"]), name: v.string() }),
  async run({ kind, name }, { runners, wheels }) {
    const definition = await (kind === "runner" ? runners : wheels).find(name);
    return (definition?.effect ?? "writes") !== "writes";
  },
});

export const events = defineControl({
  summary: "The next event that matches, or none if the time comes first.",
  args: v.object({ tag: v.string(), after: v.optional(v.number()), until: v.number() }),
  async run({ until, ...filter }, { bus }, { signal }): Promise<BusEvent[]> {
    const over = new AbortController();
    const end = (): void => over.abort();
    signal.addEventListener("abort", end);
    void sleepUntil(until, over.signal).then(end);
    try {
      for await (const { sequence, tag, data } of bus.follow(filter, over.signal))
        return [{ cursor: sequence, tag, data }];
      return [];
    } finally {
      end();
    }
  },
});

export const presence = defineControl({
  summary: "Whether minions are connected, and whether they have restarted or rebooted since a time.",
  args: v.object({ minions: listSchema(v.string()), since: v.number() }),
  run({ minions: ids, since }, { minions }): Promise<Presence[]> {
    const life = (one?: Incarnation): Life | undefined => one && { id: one.id, fresh: (one.replaced ?? 0) >= since };
    const describe = async (minion: string): Promise<Presence> => {
      const known = await minions.get(minion);
      return { minion, connected: known?.connected ?? false, boot: life(known?.boot), process: life(known?.process) };
    };
    return Promise.all(ids.map(describe));
  },
});
