// What templates handle besides data. A template sees of an object only what these methods give it.
import { UserError } from "../errors.ts";
import { repr } from "../values/repr.ts";
import { type Float, Opaque, Tuple, tuple, typeName, type Value } from "../values/value.ts";
import { checkExtent } from "./extent.ts";
import type { Maybe } from "./pending.ts";

/** Anything that an expression can give. */
export type Item = null | boolean | number | bigint | Float | string | Uint8Array | Item[] | Mapping | TemplateObject;
export interface Mapping extends Map<Item, Item> {}
export type Kwargs = ReadonlyMap<string, Item>;
export type Returned = Maybe<Item> | Promise<Item>;

export const NO_KWARGS: Kwargs = new Map();

/** The base of macros, modules and host objects such as `salt`. Define the methods that apply. */
export abstract class TemplateObject extends Opaque {
  /** What it holds, if that is part of its text or its data. */
  declare readonly fields?: Mapping;
  /** `object.name` and `object['name']`. Undefined when there is none. */
  attribute?(name: string): Item | undefined;
  /** `key in object`. */
  contains?(key: Item): boolean;
  /** What a loop over it gives. */
  items?(): Item[];
  call?(args: Item[], kwargs: Kwargs): Returned;
  /** The data that stands for it when it is handed to a function. */
  data?(): Value;

  override toString(): string {
    return `<${this.type}>`;
  }
}

/** A function that templates can call. It may return a promise. */
export class Callable extends TemplateObject {
  readonly type = "function";

  constructor(
    readonly name: string,
    override readonly call: (args: Item[], kwargs: Kwargs) => Returned,
  ) {
    super();
  }

  override toString(): string {
    return `<function ${this.name}>`;
  }
}

/** A missing name. A strict one fails on every use but a test; a lenient one is also empty and false. */
export class Undefined extends TemplateObject {
  readonly type = "undefined";

  constructor(
    readonly why: () => string,
    readonly strict = true,
  ) {
    super();
  }

  fail(): never {
    throw new UserError(this.why());
  }

  /** `empty`, if it is lenient. */
  or<T>(empty: T): T {
    return this.strict ? this.fail() : empty;
  }

  override data(): Value {
    return this.or(null);
  }

  override toString(): string {
    return "Undefined";
  }
}

export type ViewKind = "range" | "set" | "generator" | "dict_keys" | "dict_values" | "dict_items";

/** One of Python's other collections. It is a list to all code that does not ask. */
export class View extends Array<Item> {
  kind: ViewKind = "generator";
  /** How it prints, where its items do not tell. */
  label?: string;

  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

export function view(kind: ViewKind, items: Iterable<Item>): View {
  const made = new View();
  made.kind = kind;
  for (const item of items) made.push(item);
  return made;
}

export function typeOf(item: Item): string {
  return item instanceof View ? item.kind : typeName(item as Value);
}

export function reprOf(item: Item): string {
  checkExtent(item);
  if (!(item instanceof View) || item.kind === "generator") return repr(item as Value);
  const list = repr(item as Value);
  if (item.kind !== "set") return item.label ?? `${item.kind}(${list})`;
  return item.length ? `{${list.slice(1, -1)}}` : "set()";
}

/** Python's `str`. */
export function textOf(item: Item): string {
  if (typeof item === "string") return item;
  return item instanceof Undefined ? item.or("") : reprOf(item);
}

function convert(item: Item, keepUndefined: boolean, open: Item[]): Value {
  if (item instanceof TemplateObject && !(keepUndefined && item instanceof Undefined)) {
    if (item.data) return item.data();
    throw new UserError(`A ${item.type} cannot be used as data.`);
  }
  if (!(item instanceof Map || Array.isArray(item)) || open.includes(item)) return item as Value;
  open.push(item);
  let changed = false;
  const values = [...item.values()].map((one) => {
    const data = convert(one, keepUndefined, open);
    changed ||= !Object.is(data, one);
    return data;
  });
  open.pop();
  if (!changed) return item as Value;
  if (item instanceof Map) return new Map([...item.keys()].map((key, i) => [key as Value, values[i] ?? null]));
  return item instanceof Tuple ? tuple(values) : values;
}

/** An item as data. Lists and dicts that hold only data are not copied, so that a function can change them in place. */
export const dataOf = (item: Item): Value => (checkExtent(item) ? (item as Value) : convert(item, false, []));

/** The same, for a function that only picks among values: undefined ones stay, and fail if they come to be used. */
export const dataToPickFrom = (item: Item): Value => (checkExtent(item) ? (item as Value) : convert(item, true, []));

export const dataKwargs = (kwargs: Kwargs): Map<Value, Value> =>
  new Map([...kwargs].map(([name, item]) => [name, dataOf(item)]));
