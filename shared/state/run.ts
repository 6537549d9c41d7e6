import type { WritingContext } from "../functions/context.ts";
import type { RunOptions, RunOutcome } from "./hooks.ts";
import type { Low } from "./low.ts";

/** Runs compiled states with the context's `states`, through its `journal` if it has one. */
export async function runStates(
  _context: WritingContext,
  _states: readonly Low[],
  _options: RunOptions = {},
): Promise<RunOutcome> {
  throw new Error("Not built yet.");
}
