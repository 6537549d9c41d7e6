// Python's ordering.
import { UserError } from "../errors.ts";
import { equal, isList, numeric, typeName, type Value } from "./value.ts";

/** By code point, which JavaScript's `<` is not beyond U+FFFF. */
function compareText(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

/** Below, at or above 0 as `a` comes before, with or after `b`; NaN beside a NaN. Mixed types are a `UserError`. */
export function compare(a: Value, b: Value): number {
  if (typeof a === "string" && typeof b === "string") return compareText(a, b);
  const x = numeric(a);
  const y = numeric(b);
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x >= y ? 0 : Number.NaN;
  if (isList(a) && isList(b) && typeName(a) === typeName(b)) {
    const differing = a.findIndex((item, i) => i < b.length && !equal(item, b[i]));
    return differing < 0 ? a.length - b.length : compare(a[differing] ?? null, b[differing] ?? null);
  }
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  throw new UserError(`Values of type ${typeName(a)} and ${typeName(b)} cannot be put in order.`);
}
