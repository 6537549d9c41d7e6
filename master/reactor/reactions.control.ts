import * as v from "valibot";
import type { Incoming } from "../../shared/protocol/peer.ts";
import { defineControl } from "../control/method.ts";
import { REACTION_STATUSES } from "../store/schema/reactions.ts";
import { reactorOf } from "./reactor.ts";
import { shown } from "./shown.ts";

export const list = defineControl({
  summary: "The latest reactions, oldest first.",
  args: v.object({ limit: v.number(), tag: v.optional(v.string()), status: v.optional(v.picklist(REACTION_STATUSES)) }),
  run: (filter, master) => reactorOf(master).records.list(filter),
});

export const show = defineControl({
  summary: "A reaction with its event and its actions: as it is now, or with `wait` once it has ended.",
  args: v.object({ id: v.string(), wait: v.optional(v.boolean()) }),
  async run({ id, wait }, master, { signal }: Incoming<never>) {
    const reactor = reactorOf(master);
    return shown(await (wait ? reactor.ended(id, signal) : reactor.records.get(id)), master);
  },
});

export const replay = defineControl({
  summary: "Answer the event of a reaction again, and give the id of the new reaction.",
  args: v.object({ id: v.string(), user: v.string() }),
  run: ({ id, user }, master) => reactorOf(master).replay({ of: id, by: user }),
});
