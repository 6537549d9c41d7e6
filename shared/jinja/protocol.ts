// What Python asks of any object: truth, equality, order, length, items and keys.
import { UserError } from "../errors.ts";
import { compare } from "../values/compare.ts";
import { characters } from "../values/text.ts";
import { equal, Tuple, truthy, tuple, type Value } from "../values/value.ts";
import { checkExtent } from "./extent.ts";
import { reserveItems } from "./memory.ts";
import { asText, asWhole, isWhole, refuse } from "./native.ts";
import { type Item, type Mapping, TemplateObject, typeOf, Undefined, View } from "./objects.ts";

export function isTrue(item: Item): boolean {
  if (typeof item === "boolean") return item;
  if (item instanceof Undefined) return item.or(false);
  return truthy(item) || (item instanceof View && item.kind === "generator");
}

export const isPlainList = (item: Item): item is Item[] =>
  Array.isArray(item) && !(item instanceof Tuple || item instanceof View);

export const isSetLike = (item: Item): item is View =>
  item instanceof View && (item.kind === "set" || item.kind === "dict_keys" || item.kind === "dict_items");

export const holds = (items: readonly Item[], wanted: Item): boolean => items.some((item) => same(item, wanted));

export const isSubset = (a: readonly Item[], b: readonly Item[]): boolean => a.every((item) => holds(b, item));

/** Python's `==`. */
export function same(a: Item, b: Item): boolean {
  if (typeof a !== "object" && typeof a === typeof b) return a === b;
  if (a instanceof Undefined) return a.or(b instanceof Undefined && b.or(true));
  if (b instanceof Undefined) return b.or(false);
  if (isSetLike(a) && isSetLike(b)) return a.length === b.length && isSubset(a, b);
  return a instanceof View === b instanceof View && equal(a, b);
}

/** Below, at or above 0; NaN when neither comes first. */
export function order(a: Item, b: Item): number {
  if (typeof a !== "object" && typeof b !== "object") return compare(a, b);
  if (a instanceof TemplateObject) refuse(a, "something with an order");
  if (b instanceof TemplateObject) refuse(b, "something with an order");
  if (!isSetLike(a) || !isSetLike(b)) return compare(a as Value, b as Value);
  return isSubset(a, b) || isSubset(b, a) ? a.length - b.length : Number.NaN;
}

/** What a loop over it gives. A list is itself, not a copy. */
export function iterate(item: Item): Item[] {
  if (Array.isArray(item)) return item;
  if (typeof item === "string" || item instanceof Uint8Array) {
    reserveItems(item.length);
    return [...item];
  }
  if (item instanceof Map) return [...item.keys()];
  if (item instanceof Undefined) return item.or([]);
  return (item instanceof TemplateObject && item.items?.()) || refuse(item, "something to loop over");
}

export function lengthOf(item: Item): number {
  if (typeof item === "string") return characters(item).length;
  if (item instanceof Map) return item.size;
  const sized = Array.isArray(item) || item instanceof Uint8Array || item instanceof TemplateObject;
  return sized ? iterate(item).length : refuse(item, "something with a length");
}

export function unpack(item: Item, count: number): Item[] {
  const items = iterate(item);
  if (items.length !== count) throw new UserError(`Expected ${count} values to unpack, not ${items.length}.`);
  return items;
}

export function pairsOf(mapping: Mapping): Item[] {
  const pairs: Item[] = [];
  mapping.forEach((item, key) => {
    pairs.push(new Tuple<Item>(key, item));
  });
  return pairs;
}

const isFixed = (key: Item): boolean =>
  key instanceof Tuple ? key.every(isFixed) : !(Array.isArray(key) || key instanceof Map);

function isHashable(key: Item): boolean {
  if (key instanceof Tuple) checkExtent(key);
  return isFixed(key);
}

/** Past this size a dict is not searched for a float that equals a missing whole number. */
const SMALL_DICT = 32;

/** The key under which a dict holds `key`, or is to hold it: a Map does not know that `(1, 2)` is `(1, 2)`. */
export function keyIn(mapping: Mapping, key: Item): Item {
  if (typeof key === "string" || mapping.has(key)) return key;
  if (key instanceof Undefined) return key.or(key);
  if (!isHashable(key)) throw new UserError(`A ${typeOf(key)} cannot be the key of a dict.`);
  if (typeof key === "number" && mapping.size > SMALL_DICT) return key;
  for (const known of mapping.keys()) if (equal(known, key)) return known;
  return key;
}

/** Python's `dict.update`. */
export function update(mapping: Mapping, source: Item, keywords: Iterable<[Item, Item]> = []): Mapping {
  const pairs = source instanceof Map ? source : iterate(source).map((pair) => unpack(pair, 2));
  for (const [key = null, item = null] of pairs) mapping.set(keyIn(mapping, key), item);
  for (const [key, item] of keywords) mapping.set(key, item);
  return mapping;
}

/** The first of each group of items with equal keys. */
export function distinct(items: readonly Item[], keyOf = (item: Item): Item => item): Item[] {
  const seen: Mapping = new Map();
  return items.filter((item) => seen.size < seen.set(keyIn(seen, keyOf(item)), null).size);
}

/** Python's `in`. */
export function contains(container: Item, item: Item): boolean {
  if (typeof container === "string") return container.includes(asText(item));
  if (container instanceof Map) return container.has(keyIn(container, item));
  if (container instanceof TemplateObject && container.contains) return container.contains(item);
  if (container instanceof Uint8Array && item instanceof Uint8Array)
    return Buffer.from(container).includes(Buffer.from(item));
  return holds(iterate(container), item);
}

/** Python's `container[key]`; undefined where that fails. */
export function itemAt(container: Item, key: Item): Item | undefined {
  if (container instanceof Map) return isHashable(key) ? container.get(keyIn(container, key)) : undefined;
  if (!isWhole(key)) return undefined;
  if (typeof container === "string") return characters(container).at(Number(key));
  return Array.isArray(container) || container instanceof Uint8Array ? container.at(Number(key)) : undefined;
}

function sliced<T>(items: ArrayLike<T>, start: Item, stop: Item, step: number): T[] {
  const [low, high] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (bound: Item, fallback: number): number => {
    if (bound === null) return fallback;
    const index = asWhole(bound);
    return Math.min(Math.max(index < 0 ? index + items.length : index, low), high);
  };
  const end = clamp(stop, step > 0 ? high : low);
  const made: T[] = [];
  for (let i = clamp(start, step > 0 ? low : high); step > 0 ? i < end : i > end; i += step) made.push(items[i] as T);
  return made;
}

export function slice(item: Item, start: Item, stop: Item, stride: Item): Item {
  const step = asWhole(stride ?? 1);
  if (step === 0) throw new UserError("The step of a slice cannot be 0.");
  if (typeof item === "string") return sliced(characters(item), start, stop, step).join("");
  if (item instanceof Uint8Array) return Uint8Array.from(sliced(item, start, stop, step));
  if (!Array.isArray(item)) refuse(item, "text or a list to slice");
  const items = sliced(item, start, stop, step);
  return item instanceof Tuple ? tuple(items) : items;
}

/** A stable sort by keys that are computed once. */
export function sortedBy(items: readonly Item[], keyOf: (item: Item) => Item, reverse: boolean): Item[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => (reverse ? order(b.key, a.key) : order(a.key, b.key))).map(({ item }) => item);
}
