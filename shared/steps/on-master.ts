// Runners and wheel functions as steps of the journal.
import { type Outcome, runDefinition } from "../functions/call.ts";
import type { WritingContext } from "../functions/context.ts";
import type { Call } from "../functions/fleet.ts";
import { journalOf } from "../functions/journal.ts";
import { isDict, truthy } from "../values/value.ts";
import { fleetOf } from "./local-fleet.ts";
import { orchestrations } from "./orchestrations.ts";

/** Whether a runner or wheel function failed: by its status, or by one of the marks that Salt's leave in a return. */
export function outcomeFailed({ value, retcode }: Outcome): boolean {
  if (retcode) return true;
  if (!isDict(value)) return false;
  return (
    value.has("Error") || truthy(value.get("exit_code")) || (value.has("outputter") && truthy(value.get("retcode")))
  );
}

/** Runs a runner or a wheel function. An orchestration is not a run of its own: it goes on in the same journal. */
export async function callMaster(context: WritingContext, kind: "runner" | "wheel", call: Call): Promise<Outcome> {
  const [journal, fleet] = [journalOf(context), fleetOf(context)];
  const nested = kind === "runner" && context.journal ? orchestrations.get(call.function) : undefined;
  if (!nested) {
    const idempotent = await fleet.repeatable(kind, call.function);
    return journal.step(call.function, () => fleet[kind](call), { idempotent, lasting: true, again: outcomeFailed });
  }
  return journal.step(
    call.function,
    (inner) => runDefinition(call.function, nested, { ...context, journal: inner }, call.args, call.kwargs),
    { idempotent: true, lasting: true, again: outcomeFailed },
  );
}
