// `__states__[name](...)` for a state that is not Python's: its plan, and its apply unless the test flag is set.
import { ArgumentError } from "../errors.ts";
import type { WritingContext } from "../functions/context.ts";
import type { Declared } from "../functions/state.ts";
import { declares, prepare } from "../state/arguments.ts";
import { attemptState } from "../state/attempt.ts";
import { createNode } from "../state/graph.ts";
import { GUARDS } from "../state/keywords.ts";
import { PLACE } from "../state/low.ts";
import { resultOf } from "../state/results.ts";
import { str } from "../values/repr.ts";
import { type Dict, toDict, type Value } from "../values/value.ts";
import { isTest } from "./with-options.ts";

export async function callState(
  context: WritingContext & { readonly state?: Declared },
  asked: string,
  args: readonly Value[],
  kwargs: Dict,
): Promise<Dict> {
  const [state, own] = asked.split(".");
  const hook = own === "mod_watch" ? "onWatch" : "plan";
  const fun = hook === "plan" ? own : str(kwargs.get("sfun") ?? null);
  const definition = await context.states.get(`${state}.${fun}`);
  const names = Object.keys(definition.args);
  if (args.length > names.length) throw new ArgumentError(`${asked} takes at most ${names.length} arguments.`);
  const given: Dict = new Map([...args.map((value, at) => [names[at] ?? "", value] as const), ...kwargs]);
  // As in Salt, these are the engine's, which has seen to them for the state that calls.
  for (const key of [...GUARDS, "check_cmd", "sfun"]) if (!declares(definition, key)) given.delete(key);
  const outer = context.state?.written;
  const __id__ = outer?.get("__id__") ?? given.get("name");
  const inherited = { __id__, __sls__: outer?.get("__sls__"), __env__: context.saltenv, [PLACE]: outer?.get(PLACE) };
  const node = createNode(new Map([...given, ...toDict({ ...inherited, state, fun })]), 0);
  const binding = await prepare(node, context);
  if (Array.isArray(binding)) throw new ArgumentError(binding.join("\n"));
  const attempt = { node, binding, hook, options: { test: isTest(context) }, results: new Map() } as const;
  const report = await attemptState(attempt, { ...context, state: node.state });
  return resultOf(node, { ...report, warnings: [...binding.warnings, ...(report.warnings ?? [])] });
}
