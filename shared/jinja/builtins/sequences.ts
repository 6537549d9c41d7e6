// Jinja's filters for lists and dicts.
import { ArgumentError } from "../../errors.ts";
import { attributeOf, Group, getItem, lacking } from "../access.ts";
import { checkExtent } from "../extent.ts";
import { joinText } from "../methods/text.ts";
import { asText, asWhole, type Builtin, native, type Runtime, refuse, withRuntime } from "../native.ts";
import { type Item, type Mapping, textOf, Undefined, view } from "../objects.ts";
import { add } from "../operators.ts";
import { checkSize, MAX_ITEMS } from "../output.ts";
import { after, collect, type Maybe } from "../pending.ts";
import { distinct, isTrue, iterate, lengthOf, order, pairsOf, same, slice, sortedBy } from "../protocol.ts";

type Key = (item: Item) => Item;

const asMapping = (item: Item): Mapping => (item instanceof Map ? item : refuse(item, "a mapping"));

/** Follows a dotted path, in which digits are indexes. */
function getter(runtime: Runtime, attribute: Item, fallback: Item = null): Key {
  if (attribute === null) return (item) => item;
  const path =
    typeof attribute === "string"
      ? attribute.split(".").map((key) => (/^\d+$/.test(key) ? Number(key) : key))
      : [attribute];
  return (item) =>
    path.reduce((object: Item, key) => {
      const found = getItem(runtime, object, key);
      return fallback !== null && found instanceof Undefined ? fallback : found;
    }, item);
}

function folded(key: Key, caseSensitive: Item): Key {
  if (isTrue(caseSensitive)) return key;
  return (item) => {
    const found = key(item);
    return typeof found === "string" ? found.toLowerCase() : found;
  };
}

const noItems = (runtime: Runtime, filter: string): Undefined =>
  runtime.missing(() => `'${filter}' was given no items.`);

function picking(filter: string, index: (length: number) => number): Builtin {
  return withRuntime("seq", (runtime, value) => {
    const items = iterate(value);
    return items.length ? (items[index(items.length)] ?? null) : noItems(runtime, filter);
  });
}

function extreme(filter: string, sign: number): Builtin {
  return withRuntime("value case_sensitive? attribute?", (runtime, value, caseSensitive = false, attribute = null) => {
    const [items, key] = [iterate(value), folded(getter(runtime, attribute), caseSensitive)];
    if (!items.length) return noItems(runtime, filter);
    return items.reduce((best, item) => (sign * order(key(item), key(best)) > 0 ? item : best));
  });
}

function sort(
  runtime: Runtime,
  value: Item,
  reverse: Item = false,
  caseSensitive: Item = false,
  attribute: Item = null,
): Item {
  const attributes = typeof attribute === "string" ? attribute.split(",") : [attribute];
  const keys = attributes.map((one) => folded(getter(runtime, one), caseSensitive));
  const known = (key: Item): Item => (key instanceof Undefined ? key.or(key) : key);
  const items = iterate(value);
  if (items.length < 2) return [...items];
  return sortedBy(items, (item) => keys.map((key) => known(key(item))), isTrue(reverse));
}

function dictSort(value: Item, caseSensitive: Item = false, by: Item = "key", reverse: Item = false): Item {
  if (by !== "key" && by !== "value") throw new ArgumentError("'by' must be 'key' or 'value'.");
  const key = folded((pair) => (pair as Item[])[by === "key" ? 0 : 1] ?? null, caseSensitive);
  return sortedBy(pairsOf(asMapping(value)), key, isTrue(reverse));
}

function groupBy(
  runtime: Runtime,
  value: Item,
  attribute: Item,
  fallback: Item = null,
  caseSensitive: Item = false,
): Item {
  const exact = getter(runtime, attribute, fallback);
  const key = folded(exact, caseSensitive);
  const groups: Item[][] = [];
  for (const item of sortedBy(iterate(value), key, false)) {
    const last = groups.at(-1);
    if (last && same(key(last[0] ?? null), key(item))) last.push(item);
    else groups.push([item]);
  }
  return groups.map((items) => Group.of<Item>(exact(items[0] ?? null), items));
}

function count(item: Item): number {
  if (asWhole(item) < 1) throw new ArgumentError("the count must be at least 1.");
  checkSize(asWhole(item), MAX_ITEMS);
  return asWhole(item);
}

function batch(value: Item, size: Item, fill: Item = null): Item {
  const [items, length] = [iterate(value), count(size)];
  const rows = Array.from({ length: Math.ceil(items.length / length) }, (_, i) =>
    items.slice(i * length, (i + 1) * length),
  );
  const last = rows.at(-1);
  while (fill !== null && last && last.length < length) last.push(fill);
  return view("generator", rows);
}

function columns(value: Item, number: Item, fill: Item = null): Item {
  const [items, length] = [iterate(value), count(number)];
  const longer = items.length % length;
  const start = (i: number): number => i * Math.floor(items.length / length) + Math.min(i, longer);
  const column = (i: number): Item[] => [
    ...items.slice(start(i), start(i + 1)),
    ...(fill !== null && i >= longer ? [fill] : []),
  ];
  return view(
    "generator",
    Array.from({ length }, (_, i) => column(i)),
  );
}

/** Jinja takes anything false, None too, for no items here. */
const itemsOrNone = (value: Item): Item[] => (isTrue(value) ? iterate(value) : []);

const map: Builtin = ([value = null, name, ...args], kwargs, runtime) => {
  let change: (item: Item) => Maybe<Item>;
  if (name !== undefined) change = (item) => runtime.apply("filter", asText(name), [item, ...args], kwargs);
  else if (kwargs.has("attribute") && kwargs.size === (kwargs.has("default") ? 2 : 1)) {
    change = getter(runtime, kwargs.get("attribute") ?? null, kwargs.get("default"));
  } else throw new ArgumentError("it takes a filter's name, or 'attribute' and perhaps 'default'.");
  return after(collect(itemsOrNone(value), change, undefined), (items) => view("generator", items));
};

function selecting(keep: boolean, byAttribute: boolean): Builtin {
  return ([value = null, ...given], kwargs, runtime) => {
    if (byAttribute && !given.length) throw new ArgumentError("it needs the name of an attribute.");
    const key = getter(runtime, byAttribute ? (given.shift() ?? null) : null);
    const [name, ...args] = given;
    const test = (item: Item): Maybe<Item> =>
      name === undefined ? key(item) : runtime.apply("test", asText(name), [key(item), ...args], kwargs);
    const items = itemsOrNone(value);
    return after(collect(items, test, undefined), (verdicts) => {
      return view(
        "generator",
        items.filter((_, i) => isTrue(verdicts[i] ?? null) === keep),
      );
    });
  };
}

const length = native("obj", lengthOf);

export const SEQUENCE_FILTERS: Record<string, Builtin> = {
  length,
  count: length,
  list: native("value", (value) => [...iterate(value)]),
  first: picking("first", () => 0),
  last: picking("last", (size) => size - 1),
  random: picking("random", (size) => Math.floor(Math.random() * size)),
  min: extreme("min", -1),
  max: extreme("max", 1),
  reverse: native("value", (value) => {
    return typeof value === "string" ? slice(value, null, null, -1) : view("generator", iterate(value).toReversed());
  }),
  sort: withRuntime("value reverse? case_sensitive? attribute?", sort),
  dictsort: native("value case_sensitive? by? reverse?", dictSort),
  groupby: withRuntime("value attribute default? case_sensitive?", groupBy),
  unique: withRuntime("value case_sensitive? attribute?", (runtime, value, caseSensitive = false, attribute = null) => {
    return view("generator", distinct(iterate(value), folded(getter(runtime, attribute), caseSensitive)));
  }),
  items: native("value", (value) => view("generator", value instanceof Undefined ? [] : pairsOf(asMapping(value)))),
  join: withRuntime("value d? attribute?", (runtime, value, between = "", attribute = null) => {
    const parts = iterate(value).map(getter(runtime, attribute));
    checkExtent(parts);
    return joinText(parts.map(textOf), textOf(between));
  }),
  sum: withRuntime("iterable attribute? start?", (runtime, value, attribute = null, start = 0) => {
    return iterate(value)
      .map(getter(runtime, attribute))
      .reduce((total, item) => add(total, item), start);
  }),
  batch: native("value linecount fill_with?", batch),
  slice: native("value slices fill_with?", columns),
  map,
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),
  attr: withRuntime("obj name", (runtime, object, name) => {
    const found = attributeOf(object, textOf(name));
    return found === undefined ? lacking(runtime, object, name) : found;
  }),
};
