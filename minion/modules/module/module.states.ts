// States that call execution functions, written in either of Salt's styles.
import { keywords, text, unsupported } from "../../../shared/functions/args.ts";
import { defineState, type Plan, type StateContext, unchanged } from "../../../shared/functions/state.ts";
import { listsFunctions } from "../../../shared/state/module-calls.ts";
import type { Dict } from "../../../shared/values/value.ts";
import { planListed } from "./listed.ts";
import { planNamed } from "./named.ts";

const args = {
  name: text("The function, in the older style. Its arguments are then the state's, with `m_` before a reserved name."),
  returner: unsupported("give the job a returner, with --return or the `ret` of an orchestration step."),
  kwargs: keywords("Functions, each with a list of its arguments; or, in the older style, the arguments of `name`."),
};

function planCalls({ name, kwargs }: { name: string; kwargs: Dict }, context: StateContext): Promise<Plan> {
  return listsFunctions(kwargs) ? planListed(kwargs, context) : planNamed(name, kwargs, context);
}

export const run = defineState({
  summary: "Call execution functions, and report what they give as changes.",
  notes: "It fails if a function gives False, or a mapping with a non-zero `retcode`.",
  args,
  idempotent: true,
  plan: planCalls,
  onWatch: planCalls,
});

export const wait = defineState({
  summary: "Call execution functions only when a watched state changed.",
  args,
  idempotent: true,
  plan: () => unchanged("No watched state changed."),
  onWatch: planCalls,
});

export { wait as watch };
