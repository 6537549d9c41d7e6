import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { Dict, Value } from "../../../shared/values/value.ts";

/** In an orchestration each call is a step, which is repeated after a crash only if its function says that is safe. */
export async function callAsStep(context: Context, name: string, args: readonly Value[], kwargs: Dict): Promise<Value> {
  if (!context.journal) return call(context, name, args, kwargs);
  const { effect = "writes" } = await context.functions.get(name);
  const idempotent = effect !== "writes";
  return context.journal.step(name, (journal) => call({ ...context, journal }, name, args, kwargs), { idempotent });
}
