// Python's data model, which users' files and templates lean on.

/** A float with a whole value, such as `1.0`. Every other float is a plain number; make both with `float`. */
export class Float {
  constructor(readonly value: number) {}
}

/** A tuple. It is an array wherever the difference does not show, and what is derived from it is a list. */
export class Tuple<T = Value> extends Array<T> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

/** Something that is handed on unread and never copied: a template's default in a look-up, or an encoded value. */
export abstract class Opaque {
  /** Its type's name, for messages. */
  abstract readonly type: string;

  asValue(): Value {
    return this as unknown as Value;
  }
}

/** An ordered mapping. Keys are compared as a Map compares them, so only scalars can be looked up. */
export interface Dict extends Map<Value, Value> {}

/** An int is a whole number, or a bigint when it is not a safe one. Bytes are a Uint8Array. */
export type Value = null | boolean | number | bigint | Float | string | Uint8Array | Value[] | Dict;

/** What code may hand over in place of a value: plain objects become dicts, without their undefined fields. */
export type Data = Value | undefined | readonly Data[] | ReadonlyMap<Value, Data> | { readonly [key: string]: Data };

export type Plain = null | boolean | number | bigint | string | Uint8Array | Plain[] | { [key: string]: Plain };

export const float = (number: number): number | Float => (Number.isInteger(number) ? new Float(number) : number);

export const int = (big: bigint): number | bigint => (Number.isSafeInteger(Number(big)) ? Number(big) : big);

export function tuple<T>(items: Iterable<T>): Tuple<T> {
  const made = new Tuple<T>();
  // On a subclass of Array, `push` is several times slower.
  for (const item of items) made[made.length] = item;
  return made;
}

export const isDict = (value: unknown): value is Dict => value instanceof Map;
export const isList = (value: unknown): value is Value[] => Array.isArray(value);
export const isInt = (value: unknown): value is number | bigint => typeof value === "bigint" || Number.isInteger(value);
export const isFloat = (value: unknown): value is number | Float =>
  value instanceof Float || (typeof value === "number" && !Number.isInteger(value));

/** The number in an int, float or bool; undefined for anything else. */
export function numeric(value: unknown): number | bigint | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value === "boolean") return Number(value);
  return value instanceof Float ? value.value : undefined;
}

export function truthy(value: unknown): boolean {
  if (typeof value === "number") return value !== 0;
  if (typeof value !== "object" || value === null) return Boolean(value);
  if (value instanceof Map) return value.size > 0;
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length > 0;
  return value instanceof Float ? value.value !== 0 : true;
}

/** One comparison: how many items it has gone through, and the large pairs that it found equal. */
interface Comparison {
  work: number;
  known?: Map<object, Set<unknown>>;
}

const WORK_WORTH_REMEMBERING = 100;

function holdTheSame(a: unknown[] | Map<unknown, unknown>, b: unknown, comparison: Comparison): boolean {
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length || a instanceof Tuple !== b instanceof Tuple) return false;
    return a.every((item, i) => alike(item, b[i], comparison));
  }
  if (!(b instanceof Map) || a.size !== b.size) return false;
  for (const [key, item] of a) if (!b.has(key) || !alike(item, b.get(key), comparison)) return false;
  return true;
}

/** A large part is compared once, however often it occurs. */
function alike(a: unknown, b: unknown, comparison: Comparison): boolean {
  const before = comparison.work++;
  if (a === b || !(Array.isArray(a) || a instanceof Map)) return equal(a, b);
  if (comparison.known?.get(a)?.has(b)) return true;
  if (!holdTheSame(a, b, comparison)) return false;
  if (comparison.work - before > WORK_WORTH_REMEMBERING) {
    comparison.known ??= new Map();
    comparison.known.set(a, (comparison.known.get(a) ?? new Set()).add(b));
  }
  return true;
}

/** Python's `==`: `1 == 1.0 == True`, a dict's order does not count, and a tuple is not a list. */
export function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) || a instanceof Map) return holdTheSame(a, b, { work: 0 });
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  const [x, y] = [numeric(a), numeric(b)];
  return x !== undefined && y !== undefined && x <= y && x >= y;
}

/** Python's name for a value's type. */
export function typeName(value: Value): string {
  if (value === null) return "NoneType";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "string") return "str";
  if (isInt(value)) return "int";
  if (isFloat(value)) return "float";
  if (isList(value)) return value instanceof Tuple ? "tuple" : "list";
  if (isDict(value)) return "dict";
  return value instanceof Opaque ? value.type : "bytes";
}

const ordered = new WeakSet<object>();

/** Whether Salt would hold this mapping as an OrderedDict, whose keys the `yaml` filter does not sort. */
export const isOrdered = (mapping: object): boolean => ordered.has(mapping);

/** Marks one mapping as an OrderedDict. Its copies are too. */
export function markOrdered<T extends object>(mapping: T): T {
  ordered.add(mapping);
  return mapping;
}

/** Marks every mapping in a value, as befits what the YAML of an SLS file gave. */
export function markAllOrdered<T extends Value>(value: T): T {
  if (isDict(value)) for (const item of markOrdered(value).values()) markAllOrdered(item);
  else if (isList(value)) for (const item of value) markAllOrdered(item);
  return value;
}

/** Always a deep copy, so it also serves to clone a value. */
export function toValue(data: Data): Value {
  if (data === undefined || data === null) return null;
  if (typeof data !== "object" || data instanceof Float || data instanceof Uint8Array) return data;
  if (data instanceof Opaque) return data.asValue();
  if (Array.isArray(data)) return data instanceof Tuple ? tuple(data.map(toValue)) : data.map(toValue);
  const made: Dict = new Map();
  const put = (item: Data, key: Value): unknown => item !== undefined && made.set(key, toValue(item));
  if (data instanceof Map) data.forEach(put);
  else for (const [key, item] of Object.entries(data)) put(item, key);
  return isOrdered(data) ? markOrdered(made) : made;
}

export const toDict = (fields: ReadonlyMap<Value, Data> | { readonly [key: string]: Data } = {}): Dict =>
  toValue(fields) as Dict;

export const clone = <T extends Value>(value: T): T => toValue(value) as T;

/** For libraries and tests. It loses the difference between `1` and `1.0`, and the types of keys. */
export function toPlain(value: Value): Plain {
  if (value instanceof Float) return value.value;
  if (isList(value)) return value.map(toPlain);
  if (!isDict(value)) return value;
  return Object.fromEntries([...value].map(([key, item]) => [String(toPlain(key)), toPlain(item)]));
}

/** A list as it is, nothing as an empty list, and anything else as a list of one. */
export function asList(value: Value | undefined): Value[] {
  if (value === undefined || value === null) return [];
  return isList(value) ? value : [value];
}
