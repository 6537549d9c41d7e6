import { change, type Plan, type StateContext } from "../../../shared/functions/state.ts";
import { about } from "../../../shared/state/graph.ts";
import { namedRequest } from "../../../shared/state/module-calls.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import type { Dict } from "../../../shared/values/value.ts";
import { callAsStep } from "./journalled.ts";
import { causeIn, isSuccess } from "./verdict.ts";

export async function planNamed(name: string, written: Dict, { functions, state }: StateContext): Promise<Plan> {
  const definition = await functions.get(name);
  const { args, kwargs, unknown } = namedRequest(definition, written);
  const warnings = unknown.map((key) => {
    const guess = didYouMean(key, Object.keys(definition.args));
    return about(state.written, key, `${name} has no argument '${key}'.${guess} It was left out.`);
  });
  const plan = change(
    {},
    async (context) => {
      const ret = await callAsStep(context, name, args, kwargs);
      const result = isSuccess(ret);
      return { result, changes: { ret }, comment: result ? `Called ${name}.` : `${name} failed: ${causeIn(ret)}` };
    },
    `Would call ${name}.`,
  );
  return { ...plan, warnings };
}
