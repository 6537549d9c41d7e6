// Paths into nested data, such as `app:ports:0`.
import { type Dict, isDict, isList, type Value } from "./value.ts";

const WORDS = new Map<string, Value>([
  ...["true", "yes", "on"].map((word): [string, Value] => [word, true]),
  ...["false", "no", "off"].map((word): [string, Value] => [word, false]),
  ["null", null],
]);

/** A step of a path is text, but the key that it means may be a number or a boolean. */
function typed(step: Value): Value {
  if (typeof step !== "string") return step;
  if (/^-?\d+(\.\d+)?$/.test(step)) return Number(step);
  const word = WORDS.get(step.toLowerCase());
  return word === undefined ? step : word;
}

function child(data: Value, step: Value): Value | undefined {
  if (isDict(data)) return data.has(step) ? data.get(step) : data.get(typed(step));
  if (!isList(data)) return undefined;
  // In a list, a mapping that has the key comes before the position.
  const index = typed(step);
  const key = Number.isInteger(index) ? index : step;
  const holder = data.find((item) => isDict(item) && item.has(key));
  if (isDict(holder)) return holder.get(key);
  return typeof index === "number" && Number.isInteger(index) ? data.at(index) : undefined;
}

/** What a path leads to, or undefined. The path is text with delimiters, or a list of steps. */
export function lookup(data: Value, path: Value, delimiter = ":"): Value | undefined {
  let found: Value | undefined = data;
  for (const step of typeof path === "string" ? path.split(delimiter) : isList(path) ? path : [path]) {
    found = child(found, step);
    if (found === undefined) return undefined;
  }
  return found;
}

/** Sets a value in place, and makes a mapping of each step on the way that is not one. */
export function setPath(data: Dict, path: string, value: Value, delimiter = ":"): Dict {
  const steps = path.split(delimiter);
  const last = steps.pop() ?? "";
  let holder = data;
  for (const step of steps) {
    const old = holder.get(step);
    const next: Dict = isDict(old) ? old : new Map();
    holder.set(step, next);
    holder = next;
  }
  holder.set(last, value);
  return data;
}

/** Like `lookup`, with a value for what is missing. A None that is there is not missing. */
export function lookupOr(data: Value, path: Value, fallback: Value, delimiter = ":"): Value {
  const found = lookup(data, path, delimiter);
  return found === undefined ? fallback : found;
}
