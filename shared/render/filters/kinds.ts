// The kinds of argument that filters share.
import { kind } from "../../functions/args.ts";
import { isDict, isList, type Value } from "../../values/value.ts";

/** What a loop over a value gives; undefined for a value that cannot be looped over. */
export function itemsOf(value: Value): Value[] | undefined {
  if (isList(value)) return value;
  if (isDict(value)) return [...value.keys()];
  return typeof value === "string" || value instanceof Uint8Array ? [...value] : undefined;
}

export const iterable = kind("a list, a mapping or text", itemsOf);

/** Unlike `text`, it takes no number: the hash of `1.10` read as a number would silently be that of `1.1`. */
export const bytes = kind("text or bytes", (value) =>
  typeof value === "string" || value instanceof Uint8Array ? Buffer.from(value) : undefined,
);
