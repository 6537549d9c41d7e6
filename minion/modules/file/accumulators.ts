import { type Context, perJob } from "../../../shared/functions/context.ts";
import type { Value } from "../../../shared/values/value.ts";

export interface Accumulator {
  readonly texts: Value[];
  /** The ids or names of the states that it was gathered for. */
  readonly users: Set<string>;
}

const all = perJob(() => new Map<string, Map<string, Accumulator>>());

/** What `file.accumulated` has gathered so far in this job for a file, by the accumulator's name. */
export function accumulatedFor(file: string, context: Context): Map<string, Accumulator> {
  const found = all(context).get(file) ?? new Map();
  all(context).set(file, found);
  return found;
}
