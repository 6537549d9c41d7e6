// Runs one call and says how it went, the same for `minion call` and for a job from the master.
import { invoke, type Outcome } from "../shared/functions/call.ts";
import type { Context } from "../shared/functions/context.ts";
import type { Call } from "../shared/functions/fleet.ts";
import { isDict, truthy, type Value } from "../shared/values/value.ts";

/** A mapping whose `result` or `success` is false is a failure, whatever status the function gave. */
const saysItFailed = (value: Value): boolean =>
  isDict(value) && ["result", "success"].some((key) => value.has(key) && !truthy(value.get(key)));

export async function perform(context: Context, call: Call): Promise<Outcome> {
  const outcome = await invoke(context, call.function, call.args, call.kwargs);
  return outcome.retcode === 0 && saysItFailed(outcome.value) ? { ...outcome, retcode: 1 } : outcome;
}
