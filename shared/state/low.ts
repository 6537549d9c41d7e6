// A compiled state is one of Salt's low chunks: a plain value, so that it can be stored and sent.
import type { Place } from "../errors.ts";
import type { Declared } from "../functions/state.ts";
import { str } from "../values/repr.ts";
import { type Dict, isDict, type Value } from "../values/value.ts";

/** `state`, `fun`, `name`, `__id__`, `__sls__`, `__env__`, `order`, the arguments, and `__place__`. */
export type Low = Dict;

/** The key of where a state was written: `{file, line, arguments: {NAME: {file, line}}}`. */
export const PLACE = "__place__";

/** The `fun` of a declaration that names none. */
export const NO_FUNCTION = "__call__";

export const field = (low: Low, key: string): string => str(low.get(key) ?? null);

export const tagOf = (low: Low): string =>
  `${field(low, "state")}_|-${field(low, "__id__")}_|-${field(low, "name")}_|-${field(low, "fun")}`;

function readPlace(stored: Value | undefined): Place | undefined {
  if (!isDict(stored) || !stored.has("file")) return undefined;
  const line = stored.get("line");
  return { file: field(stored, "file"), line: typeof line === "number" ? line : undefined };
}

/** Where a state, or one of its arguments, was written. */
export function placeOf(low: Low, argument?: string): Place | undefined {
  const stored = low.get(PLACE);
  const all = isDict(stored) && argument !== undefined ? stored.get("arguments") : undefined;
  return (isDict(all) && readPlace(all.get(argument ?? ""))) || readPlace(stored);
}

/** As `state.show_lowstate` prints it. */
export function withoutPlace(low: Low): Dict {
  const shown = new Map(low);
  shown.delete(PLACE);
  return shown;
}

export const declared = (low: Low): Declared => ({
  id: field(low, "__id__"),
  function: `${field(low, "state")}.${field(low, "fun")}`,
  sls: low.has("__sls__") ? field(low, "__sls__") : "",
  tag: tagOf(low),
  place: placeOf(low),
  written: low,
});
