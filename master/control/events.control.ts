import * as v from "valibot";
import type { Incoming } from "../../shared/protocol/peer.ts";
import type { BusEvent } from "../bus/bus.ts";
import { defineControl } from "./method.ts";

export const follow = defineControl({
  summary: "Give events as progress: those after a cursor or since a time, and unless `stored` new ones as they come.",
  args: v.object({
    tag: v.optional(v.string()),
    after: v.optional(v.number()),
    since: v.optional(v.number()),
    stored: v.optional(v.boolean()),
    count: v.optional(v.number()),
  }),
  async run({ tag, after, since, stored, count }, { bus, stopping }, { signal, progress }: Incoming<BusEvent>) {
    const from = since === undefined ? after : await bus.cursorAt(since);
    let left = count ?? Number.POSITIVE_INFINITY;
    for await (const event of bus.follow({ tag, after: from }, stored ? AbortSignal.abort() : signal)) {
      if (signal.aborted || stopping.aborted) return;
      await progress(event);
      if (--left <= 0) return;
    }
  },
});
