// The table look-up of `grains.filter_by` and `pillar.filter_by`.
import { UserError } from "../../../shared/errors.ts";
import { anyValue, type Bound, dict, optional } from "../../../shared/functions/args.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { update } from "../../../shared/values/merge.ts";
import { repr, str } from "../../../shared/values/repr.ts";
import { clone, type Dict, isDict, isList, truthy, type Value } from "../../../shared/values/value.ts";

export const lookupTable = dict("Globs, each with the value to give when it matches.");

export const filterArgs = {
  merge: optional(anyValue("A mapping that is laid over the result."), null),
  default: optional(anyValue("The key to use when nothing matches."), "default"),
  base: optional(anyValue("The key of a mapping that the result is laid over."), null),
};

function firstMatch(table: Dict, found: Value | undefined): Value {
  for (const item of found === undefined ? [] : isList(found) ? found : [found]) {
    const [, value = null] = [...table].find(([pattern]) => fnmatch(str(item), str(pattern))) ?? [];
    if (value !== null) return value;
  }
  return null;
}

function layOver(under: Value, over: Value): Value {
  if (under === null || over === null) return under ?? over;
  if (isDict(under) && isDict(over)) return update(clone(under), clone(over));
  const culprit = repr(isDict(under) ? over : under).slice(0, 80);
  throw new UserError(`filter_by can only merge mappings, and got ${culprit}.`);
}

export function filterBy(table: Dict, found: Value | undefined, args: Bound<typeof filterArgs>): Value {
  const chosen = firstMatch(table, found) ?? table.get(args.default) ?? null;
  const base = (truthy(args.base) ? table.get(args.base) : null) ?? null;
  const based = isDict(base) ? layOver(base, chosen) : (chosen ?? base);
  if (!truthy(args.merge)) return based;
  if (!isDict(args.merge)) throw new UserError("The 'merge' of filter_by must be a mapping.");
  return layOver(based, args.merge);
}
