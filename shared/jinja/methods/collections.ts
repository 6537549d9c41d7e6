// The methods of `list`, `tuple`, `dict` and `set`.
import { ArgumentError, UserError } from "../../errors.ts";
import { isOrdered, markOrdered, tuple } from "../../values/value.ts";
import { reserveItems } from "../memory.ts";
import { asWhole, type Method, method, refuse, table } from "../native.ts";
import { type Item, type Kwargs, type Mapping, reprOf, view } from "../objects.ts";
import { checkSize, MAX_ITEMS } from "../output.ts";
import { distinct, holds, isSubset, isTrue, iterate, keyIn, pairsOf, same, sortedBy, update } from "../protocol.ts";

/** A method that changes its object, and gives None. */
const changing = <Self>(signature: string, run: (self: Self, ...args: Item[]) => unknown): Method<Self> =>
  method(signature, (self, ...args) => {
    run(self, ...args);
    return null;
  });

function indexOf(items: Item[], wanted: Item, start: Item = 0, end: Item = items.length): number {
  const index = items.slice(asWhole(start), asWhole(end)).findIndex((item) => same(item, wanted));
  if (index < 0) throw new UserError(`${reprOf(wanted)} is not in the list.`);
  return index + items.slice(0, asWhole(start)).length;
}

function extend(items: Item[], more: readonly Item[]): void {
  checkSize(items.length + more.length, MAX_ITEMS);
  reserveItems(more.length);
  for (const item of [...more]) items.push(item);
}

function refill(items: Item[], fresh: readonly Item[]): void {
  items.length = 0;
  extend(items, fresh);
}

function pop(items: Item[], index: Item = -1): Item {
  if (items.at(asWhole(index)) === undefined)
    throw new UserError(`There is no item ${index} to pop among ${items.length}.`);
  return items.splice(asWhole(index), 1)[0] ?? null;
}

const remove = changing<Item[]>("value", (self, item) => self.splice(indexOf(self, item), 1));
const clear = changing<Item[]>("", (self) => refill(self, []));

export const SEQUENCE_METHODS = table<Method<Item[]>>({
  count: method("value", (self, wanted) => self.filter((item) => same(item, wanted)).length),
  index: method("value start? stop?", indexOf),
});

export const LIST_METHODS = table<Method<Item[]>>({
  ...Object.fromEntries(SEQUENCE_METHODS),
  append: changing("object", (self, item) => self.push(item)),
  extend: changing("iterable", (self, more) => extend(self, iterate(more))),
  insert: changing("index object", (self, index, item) => self.splice(asWhole(index), 0, item)),
  remove,
  pop: method("index?", pop),
  clear,
  copy: method("", (self) => [...self]),
  reverse: changing("", (self) => self.reverse()),
  sort: changing("key? reverse?", (self, key = null, reverse = false) => {
    if (key !== null) throw new ArgumentError("'key' is not supported. Use the 'sort' filter with 'attribute'.");
    refill(
      self,
      sortedBy(self, (item) => item, isTrue(reverse)),
    );
  }),
});

/** `dict(...)` and `dict.update(...)`. */
export function updateFrom(mapping: Mapping, args: Item[], kwargs: Kwargs): Mapping {
  if (args.length > 1) throw new ArgumentError("it takes at most one positional argument.");
  return update(mapping, args.length ? (args[0] ?? null) : [], kwargs);
}

function getOr(mapping: Mapping, key: Item, fallback: Item = null): Item {
  const found = mapping.get(keyIn(mapping, key));
  return found === undefined ? fallback : found;
}

export const fromKeys = (keys: Item, item: Item = null): Mapping =>
  update(
    new Map(),
    iterate(keys).map((key) => [key, item]),
  );

export const DICT_METHODS = table<Method<Mapping>>({
  get: method("key default?", getOr),
  keys: method("", (self) => view("dict_keys", self.keys())),
  values: method("", (self) => view("dict_values", self.values())),
  items: method("", (self) => view("dict_items", pairsOf(self))),
  update: (self, args, kwargs) => updateFrom(self, args, kwargs) && null,
  setdefault: method("key default?", (self, key, fallback = null) => {
    const item = getOr(self, key, fallback);
    self.set(keyIn(self, key), item);
    return item;
  }),
  pop: method("key default?", (self, key, fallback?: Item) => {
    const item = getOr(self, key, fallback);
    if (self.delete(keyIn(self, key)) || fallback !== undefined) return item;
    throw new UserError(`The dict has no key ${reprOf(key)} to pop.`);
  }),
  popitem: method("", (self) => {
    const last = [...self].at(-1) ?? refuse(self, "a dict that is not empty");
    self.delete(last[0]);
    return tuple(last);
  }),
  clear: changing("", (self) => self.clear()),
  copy: method("", (self) => (isOrdered(self) ? markOrdered(new Map(self)) : new Map(self))),
  fromkeys: method("iterable value?", (_, keys, item = null) => fromKeys(keys, item)),
});

type Combine = (a: Item[], b: Item[]) => Item[];

const union: Combine = (a, b) => distinct([...a, ...b]);
const intersection: Combine = (a, b) => a.filter((item) => holds(b, item));
const difference: Combine = (a, b) => a.filter((item) => !holds(b, item));
const symmetric: Combine = (a, b) => union(difference(a, b), difference(b, a));

const combined = (combine: Combine, self: Item[], others: Item[]): Item[] =>
  others.map(iterate).reduce((a, b) => combine(a, b), [...self]);
const making =
  (combine: Combine): Method<Item[]> =>
  (self, args) =>
    view("set", combined(combine, self, args));
const updating =
  (combine: Combine): Method<Item[]> =>
  (self, args) => {
    refill(self, combined(combine, self, args));
    return null;
  };

export const SET_METHODS = table<Method<Item[]>>({
  union: making(union),
  intersection: making(intersection),
  difference: making(difference),
  symmetric_difference: making(symmetric),
  update: updating(union),
  intersection_update: updating(intersection),
  difference_update: updating(difference),
  symmetric_difference_update: updating(symmetric),
  issubset: method("other", (self, other) => isSubset(self, iterate(other))),
  issuperset: method("other", (self, other) => isSubset(iterate(other), self)),
  isdisjoint: method("other", (self, other) => !intersection(self, iterate(other)).length),
  add: changing("element", (self, item) => holds(self, item) || self.push(item)),
  discard: changing("element", (self, item) => refill(self, difference(self, [item]))),
  remove,
  pop: method("", (self) => pop(self, 0)),
  clear,
  copy: method("", (self) => view("set", self)),
});
