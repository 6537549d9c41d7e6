// The functions that tell what is running, and keep states from running.
import { flag, optional, words } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { DISABLED_GRAIN } from "../../../shared/state/run.ts";
import type { Data } from "../../../shared/values/value.ts";
import { disabledNames } from "./disabled.ts";
import { otherRuns } from "./turns.ts";

const states = words("SLS names, `NAME.*`, globs of state functions, or `highstate`.");

async function setAll(names: readonly string[], to: "disabled" | "enabled", context: Context): Promise<Data> {
  const before = disabledNames(context);
  const isSo = (name: string): boolean => before.includes(name) === (to === "disabled");
  const after =
    to === "disabled" ? [...new Set([...before, ...names])] : before.filter((name) => !names.includes(name));
  if (!names.every(isSo)) await call(context, "grains.setval", [DISABLED_GRAIN, after]);
  return {
    res: true,
    msg: names.map((name) => `Info: ${name} state ${isSo(name) ? "already " : ""}${to}.`).join("\n"),
  };
}

export const disable = defineFunction({
  summary: "Keep SLS files, state functions or the highstate from being applied on this minion.",
  effect: "idempotent",
  args: { states },
  run: (args, context) => setAll(args.states, "disabled", context),
});

export const enable = defineFunction({
  summary: "Undo `state.disable`.",
  effect: "idempotent",
  args: { states },
  run: (args, context) => setAll(args.states, "enabled", context),
});

export const list_disabled = defineFunction({
  summary: "What `state.disable` keeps from being applied.",
  effect: "reads",
  args: {},
  run: (_args, { grains }) => grains.get(DISABLED_GRAIN) ?? "",
});

export const running = defineFunction({
  summary: "A sentence for each state run that is running or queued on this minion.",
  effect: "reads",
  args: { concurrent: optional(flag("Ask as a concurrent run would, which nothing is in the way of."), false) },
  run: ({ concurrent }, context) => (concurrent ? [] : otherRuns(context)),
});
