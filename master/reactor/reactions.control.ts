import * as v from "valibot";
import { functions } from "../../minion/entry.ts";
import { maskCall } from "../../shared/functions/secrets.ts";
import type { Incoming } from "../../shared/protocol/peer.ts";
import { defineControl } from "../control/method.ts";
import type { Master } from "../services.ts";
import { REACTION_STATUSES } from "../store/schema/reactions.ts";
import { isRun } from "./act.ts";
import type { Action, Reaction } from "./reaction.ts";
import { reactorOf } from "./reactor.ts";

/** Secrets in `call` are masked. */
export type ShownAction = Pick<Action, "id" | "kind" | "call" | "target" | "jid" | "status" | "comment"> & {
  /** Whether `jid` is that of a run. */
  readonly isRun: boolean;
};

export type ShownReaction = Omit<Reaction, "actions"> & { readonly actions: readonly ShownAction[] };

async function shown(reaction: Reaction, { runners, wheels }: Master): Promise<ShownReaction> {
  const catalogues = { local: functions, caller: functions, runner: runners, wheel: wheels };
  const actions = reaction.actions.map(async ({ id, kind, call, target, jid, status, comment }) => ({
    ...{ id, kind, target, jid, status, comment },
    call: maskCall(call, await catalogues[kind].find(call.function)),
    isRun: isRun({ kind, call }),
  }));
  return { ...reaction, actions: await Promise.all(actions) };
}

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
