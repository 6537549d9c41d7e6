// A reaction as people may see it.
import { functions } from "../../minion/entry.ts";
import { maskCall } from "../../shared/functions/secrets.ts";
import type { Master } from "../services.ts";
import { isRun } from "./act.ts";
import type { Action, Reaction } from "./reaction.ts";

/** Secrets in `call` are masked. */
export type ShownAction = Pick<Action, "id" | "kind" | "call" | "target" | "jid" | "status" | "comment"> & {
  /** Whether `jid` is that of a run. */
  readonly isRun: boolean;
};

export type ShownReaction = Omit<Reaction, "actions"> & { readonly actions: readonly ShownAction[] };

export async function shown(reaction: Reaction, { runners, wheels }: Master): Promise<ShownReaction> {
  const catalogues = { local: functions, caller: functions, runner: runners, wheel: wheels };
  const actions = reaction.actions.map(async ({ id, kind, call, target, jid, status, comment }) => ({
    ...{ id, kind, target, jid, status, comment },
    call: maskCall(call, await catalogues[kind].find(call.function)),
    isRun: isRun({ kind, call }),
  }));
  return { ...reaction, actions: await Promise.all(actions) };
}
