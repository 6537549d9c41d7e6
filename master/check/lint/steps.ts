// Rules for what only orchestration steps have.
import { UserError } from "../../../shared/errors.ts";
import { readAs } from "../../../shared/functions/args.ts";
import { tryBind } from "../../../shared/functions/bind.ts";
import { about, type Node } from "../../../shared/state/graph.ts";
import { hasSlots } from "../../../shared/state/slots.ts";
import { NESTED_ARGS, ROLLOUT_ARGS, settingsOf } from "../../../shared/steps/rollout/arguments.ts";
import { compileTarget } from "../../../shared/targeting/target.ts";
import { targetingOptions } from "../../../shared/targeting/targeting.options.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Dict, truthy } from "../../../shared/values/value.ts";
import { mappingAt } from "../calls.ts";
import type { Subject } from "../subject.ts";
import { problemsOf } from "./definitions.ts";

function refusalOf(attempt: () => unknown): string[] {
  try {
    attempt();
    return [];
  } catch (error) {
    if (error instanceof UserError) return [error.message];
    throw error;
  }
}

export function rolloutArguments({ low, state }: Node): string[] {
  if (state.function !== "salt.rollout") return [];
  const found = Object.entries(NESTED_ARGS).flatMap(([name, args]) => {
    const kwargs = readAs(ROLLOUT_ARGS[name as keyof typeof NESTED_ARGS], low.get(name) ?? null);
    const problems = kwargs ? problemsOf({ args }, { args: [], kwargs }) : [];
    return problems.map(({ message }) => about(low, name, `salt.rollout: ${name}: ${message}`));
  });
  const { bound, problems } = tryBind({ args: ROLLOUT_ARGS }, [], low);
  const isUnsettled = problems.some(({ kind }) => kind !== "unknown") || [...low.values()].some(hasSlots);
  if (found.length || isUnsettled) return found;
  // What is left is how the arguments fit together. Such a message begins with the argument's name.
  return refusalOf(() => settingsOf(bound)).map((why) => about(low, why.split(":")[0], `salt.rollout: ${why}`));
}

export function stepsWithoutStates({ low, state }: Node): string[] {
  if (state.function !== "salt.state" || ["sls", "top", "highstate"].some((key) => truthy(low.get(key)))) return [];
  return [about(low, undefined, "salt.state has nothing to apply: give sls, top or highstate.")];
}

export function badTargets({ low, module }: Node, { context }: Subject): string[] {
  const refusals = (written: Dict): string[] => {
    const [expression, type] = [written.get("tgt"), written.get("tgt_type") ?? written.get("expr_form") ?? "glob"];
    if (expression === undefined || hasSlots([expression, type].flat())) return [];
    if (type === "nodegroup" && truthy(written.get("ssh"))) return [];
    return refusalOf(() => compileTarget({ expression, type: str(type) }, targetingOptions.read(context.config)));
  };
  if (module !== "salt") return [];
  return [
    ...refusals(low).map((why) => about(low, "tgt", why)),
    ...refusals(mappingAt(low, "balancer")).map((why) => about(low, "balancer", why)),
  ];
}
