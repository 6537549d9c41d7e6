import { invoke, type Keywords } from "../../shared/functions/call.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { isDict, toPlain, type Value } from "../../shared/values/value.ts";
import type { StateResult } from "./converges.ts";

export interface Applied {
  readonly retcode: number;
  /** What kept the run from starting. */
  readonly errors: string[];
  /** The IDs, in the order that they ran. */
  readonly order: string[];
  readonly results: Record<string, StateResult>;
}

/** A run's value, by ID. */
export function byId(value: Value, retcode = 0): Applied {
  if (!isDict(value)) return { retcode, errors: toPlain(value) as string[], order: [], results: {} };
  const entries = Object.entries(toPlain(value) as unknown as Record<string, StateResult & { __run_num__: number }>)
    .sort(([, a], [, b]) => a.__run_num__ - b.__run_num__)
    .map(([tag, result]) => [tag.split("_|-")[1] ?? "", result] as const);
  return { retcode, errors: [], order: entries.map(([id]) => id), results: Object.fromEntries(entries) };
}

/** `state.apply` of some SLS names, or of the highstate. */
export async function applySls(context: WritingContext, sls?: string, kwargs: Keywords = {}): Promise<Applied> {
  const { value, retcode } = await invoke(context, "state.apply", sls ? [sls] : [], kwargs);
  return byId(value, retcode);
}
