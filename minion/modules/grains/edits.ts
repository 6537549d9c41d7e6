// What each change to a nested grain comes to. An edit only computes; store.ts writes.
import { lookup, lookupOr } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { clone, type Dict, equal, isDict, isList, type Value } from "../../../shared/values/value.ts";

/**
 * New values for top-level grains, or why there are none. `amends` tells a change inside a grain from its replacement,
 * and `failed` a refusal from "nothing to do".
 */
export type Edit =
  | { readonly values: Dict; readonly destructive?: boolean; readonly amends?: boolean }
  | { readonly values?: undefined; readonly reason: string; readonly failed: boolean };

export interface SetOptions {
  readonly delimiter: string;
  readonly force?: boolean;
  /** Remove the key where otherwise it would be set to None. */
  readonly destructive?: boolean;
}

const refused = (reason: string): Edit => ({ reason, failed: true });

const isComplex = (value: Value): boolean => isList(value) || isDict(value);

export const holds = (list: readonly Value[], value: Value): boolean => list.some((item) => equal(item, value));

function withinList(list: readonly Value[], key: string, value: Value): Value[] {
  const isHolder = (item: Value): boolean => item === key || (isDict(item) && item.has(key));
  const updated = (item: Value): Dict => (isDict(item) ? item : new Map()).set(key, value);
  return list.some(isHolder) ? list.map((item) => (isHolder(item) ? updated(item) : item)) : [...list, updated(null)];
}

/** Rebuilds each level above a path, up to the top-level grain. */
function placed(grains: Dict, path: string, leaf: Value, { delimiter, force, destructive }: SetOptions): Edit {
  const steps = path.split(delimiter);
  let value = leaf;
  while (steps.length > 1) {
    const key = steps.pop() ?? "";
    const holder = clone(lookupOr(grains, steps, new Map()));
    if (isDict(holder)) {
      if (value === null && destructive) holder.delete(key);
      else holder.set(key, value);
      value = holder;
    } else if (isList(holder)) value = withinList(holder, key, value);
    else if (holder === key || force) value = new Map([[key, value]]);
    else {
      return refused(`The grain '${steps.join(delimiter)}' is not a mapping. Use force=True to replace its value.`);
    }
  }
  return { values: new Map([[steps[0] ?? "", value]]), destructive, amends: true };
}

export function setting(grains: Dict, path: string, value: Value, options: SetOptions): Edit {
  const old = lookup(grains, path, options.delimiter);
  const removes = value === null && options.destructive;
  if (equal(old, value) && !removes) return { reason: `The grain '${path}' already has this value.`, failed: false };
  if (old !== undefined && old !== null && !options.force) {
    if (isComplex(old)) return refused(`The grain '${path}' is a mapping or a list. Use force=True to replace it.`);
    if (isComplex(value)) return refused(`The grain '${path}' has a plain value. Use force=True to replace it.`);
  }
  if (path.includes(options.delimiter)) return placed(grains, path, value, options);
  return { values: new Map([[path, value]]), destructive: options.destructive };
}

const notAList = (path: string): Edit => refused(`The grain '${path}' is not a list.`);

/** A list of values is appended one by one. With `convert`, a plain value becomes the list's first item. */
export function appending(grains: Dict, path: string, value: Value, delimiter: string, convert = false): Edit {
  const old = lookupOr(grains, path, [], delimiter);
  if (!isList(old) && !convert) return notAList(path);
  const list = isList(old) ? old : old === null ? [] : [old];
  if (holds(list, value) && isList(old)) {
    return { reason: `The grain '${path}' already has ${str(value)}.`, failed: false };
  }
  const added = holds(list, value) ? [] : isList(value) ? value : [value];
  return placed(grains, path, [...list, ...added], { delimiter });
}

export function removing(grains: Dict, path: string, values: readonly Value[], delimiter: string): Edit {
  const old = lookupOr(grains, path, [], delimiter);
  if (!isList(old)) return notAList(path);
  const kept = [...old];
  for (const value of values) {
    const at = kept.findIndex((item) => equal(item, value));
    if (at >= 0) kept.splice(at, 1);
  }
  if (kept.length < old.length) return placed(grains, path, kept, { delimiter });
  return { reason: `The grain '${path}' does not have ${values.map(str).join(", ")}.`, failed: false };
}
