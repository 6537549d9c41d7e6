import { UserError } from "../../errors.ts";
import { anyValue, flag, integer, listOf, number, optional, rest, text } from "../../functions/args.ts";
import { defineFilter, type Filter, type FilterTable } from "../../jinja/filter.ts";
import { type Item, TemplateObject, View } from "../../jinja/objects.ts";
import { compare } from "../../values/compare.ts";
import { str } from "../../values/repr.ts";
import {
  equal,
  float,
  isDict,
  isList,
  numeric,
  Tuple,
  truthy,
  tuple,
  typeName,
  type Value,
} from "../../values/value.ts";
import { itemsOf, iterable } from "./kinds.ts";

/** How many tuples the combining filters may make. Their number grows factorially. */
const MAX_TUPLES = 1_000_000;

const value = iterable();

/** A set by Python's `==`, quick for single values. */
class ValueSet {
  private readonly singles = new Set<unknown>();
  private readonly others: Value[] = [];

  constructor(items: Value[] = []) {
    for (const item of items) this.add(item);
  }

  has(item: Value): boolean {
    const key = numeric(item) ?? item;
    return typeof key === "object" ? this.others.some((other) => equal(other, item)) : this.singles.has(key);
  }

  /** Whether it was new. */
  add(item: Value): boolean {
    if (this.has(item)) return false;
    const key = numeric(item) ?? item;
    if (typeof key === "object") this.others.push(item);
    else this.singles.add(key);
    return true;
  }
}

function unique(items: Value[]): Value[] {
  const seen = new ValueSet();
  return items.filter((item) => seen.add(item));
}

function keep(items: Value[], which: "in" | "not in", others: Value[]): Value[] {
  const set = new ValueSet(others);
  return items.filter((item) => set.has(item) === (which === "in"));
}

const setFilter = (combine: (a: Value[], b: Value[]) => Value[]): Filter =>
  defineFilter({ value, other: iterable() }, (args) => unique(combine(args.value, args.other)));

function flatten(items: Value[], levels: number, keepNulls: boolean): Value[] {
  return items.flatMap((item) => {
    if (!keepNulls && (item === null || item === "None" || item === "null")) return [];
    const inner = typeof item === "string" || levels < 1 ? undefined : itemsOf(item);
    return inner ? flatten(inner, levels - 1, keepNulls) : [item];
  });
}

/** One item from each pool, in every way that `allows` lets an index follow those chosen so far. */
function choose(pools: Value[][], allows: (index: number, chosen: number[]) => boolean): Value[] {
  let rows: number[][] = [[]];
  for (const pool of pools) {
    const longer: number[][] = [];
    for (const chosen of rows) {
      for (const index of pool.keys()) if (allows(index, chosen)) longer.push([...chosen, index]);
      if (longer.length > MAX_TUPLES) throw new UserError(`That makes more than ${MAX_TUPLES} combinations.`);
    }
    rows = longer;
  }
  return rows.map((row) => tuple(row.map((index, at) => pools[at]?.[index] ?? null)));
}

const repeated = <T>(item: T, count: number): T[] => Array.from({ length: count }, () => item);

const selections = (allows: Parameters<typeof choose>[1]): Filter =>
  defineFilter({ value, r: optional(integer()) }, ({ value, r }) => choose(repeated(value, r ?? value.length), allows));

const zipped = (lists: Value[][], length: number, fill: Value = null): Value[] =>
  Array.from({ length }, (_, i) => tuple(lists.map((list) => (i < list.length ? (list[i] ?? null) : fill))));

/** Python's order, in which capitals come first. Jinja's own `min` and `max` ignore case. */
function order(a: Value, b: Value): number {
  const [x, y] = typeof a === "string" && typeof b === "string" ? [a, b] : [numeric(a), numeric(b)];
  if (x !== undefined && y !== undefined) return Number(x > y) - Number(x < y);
  if (!isList(a) || !isList(b)) throw new UserError(`A ${typeName(a)} cannot be compared with a ${typeName(b)}.`);
  const at = a.findIndex((item, i) => i < b.length && !equal(item, b[i]));
  return at < 0 ? a.length - b.length : order(a[at] ?? null, b[at] ?? null);
}

const extreme = (sign: 1 | -1): Filter =>
  defineFilter({ value }, (args) => {
    if (!args.value.length) throw new UserError("An empty list has no least or greatest item.");
    return args.value.reduce((best, item) => (order(item, best) * sign > 0 ? item : best));
  });

const lengths = (lists: Value[][]): number[] => lists.map((list) => list.length);
const countTrue = (items: Value[]): number => items.filter(truthy).length;

export const isPlainList = (item: Item | undefined): boolean =>
  Array.isArray(item) && !(item instanceof Tuple || item instanceof View);

export const listFilters: FilterTable = {
  unique: defineFilter({ value }, (args) => unique(args.value)),
  union: setFilter((a, b) => [...a, ...b]),
  intersect: setFilter((a, b) => keep(a, "in", b)),
  difference: setFilter((a, b) => keep(a, "not in", b)),
  symmetric_difference: setFilter((a, b) => [...keep(a, "not in", b), ...keep(b, "not in", a)]),
  compare_lists: defineFilter({ old: iterable(), new: iterable() }, (args) => {
    const sides = { new: keep(args.new, "not in", args.old), old: keep(args.old, "not in", args.new) };
    return new Map(Object.entries(sides).filter(([, items]) => items.length));
  }),
  is_list: ([item]) => isPlainList(item),
  is_iter: ([item]) =>
    item instanceof TemplateObject
      ? item.items !== undefined
      : isList(item) || isDict(item) || item instanceof Uint8Array,
  sequence: defineFilter({ value: anyValue() }, ({ value }) => (isList(value) || isDict(value) ? value : [value])),
  min: extreme(-1),
  max: extreme(1),
  avg: defineFilter({ value: listOf(number()) }, ({ value }) => {
    if (!value.length) throw new UserError("An empty list has no average.");
    return float(value.reduce((sum, one) => sum + one) / value.length);
  }),
  exactly_one_true: defineFilter({ value }, (args) => countTrue(args.value) === 1),
  exactly_n_true: defineFilter(
    { value, amount: optional(integer(), 1) },
    (args) => countTrue(args.value) === args.amount,
  ),
  substring_in_list: defineFilter({ value: text(), list_to_search: iterable() }, ({ value, list_to_search }) =>
    list_to_search.some((item) => (typeof item === "string" ? item : itemsOf(item))?.includes(value)),
  ),
  is_sorted: defineFilter({ value }, ({ value: items }) =>
    items.every((item, i) => i === 0 || compare(items[i - 1] ?? null, item) <= 0),
  ),
  sorted_ignorecase: defineFilter({ value }, (args) => {
    const folded = (item: Value): string => str(item).toLowerCase();
    return args.value.toSorted((a, b) => Number(folded(a) > folded(b)) - Number(folded(a) < folded(b)));
  }),
  flatten: defineFilter(
    { value, levels: optional(integer(), Infinity), preserve_nulls: optional(flag(), false) },
    (args) => flatten(args.value, args.levels, args.preserve_nulls),
  ),
  zip: defineFilter({ lists: rest(value) }, ({ lists }) => zipped(lists, Math.min(...lengths(lists)))),
  zip_longest: defineFilter({ lists: rest(value), fillvalue: optional(anyValue()) }, ({ lists, fillvalue }) =>
    zipped(lists, Math.max(...lengths(lists)), fillvalue),
  ),
  compress: defineFilter({ value, selectors: iterable() }, (args) =>
    args.value.filter((_, i) => truthy(args.selectors[i])),
  ),
  product: defineFilter({ lists: rest(value), repeat: optional(integer(), 1) }, ({ lists, repeat }) =>
    choose(repeated(lists, repeat).flat(), () => true),
  ),
  permutations: selections((index, chosen) => !chosen.includes(index)),
  combinations: selections((index, chosen) => index > (chosen.at(-1) ?? -1)),
  combinations_with_replacement: selections((index, chosen) => index >= (chosen.at(-1) ?? 0)),
};
