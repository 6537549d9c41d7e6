// The vocabulary in which functions, states and options declare what they take. The order of a table is the order
// of its positional arguments. Types, binding, validation, `sys.doc` and the reference all come from it.
import { str } from "../values/repr.ts";
import { asList, type Dict, isDict, isList, numeric, truthy, type Value } from "../values/value.ts";

export interface Arg<T> {
  /** What it takes, to finish the sentence "must be ...". */
  readonly type: string;
  readonly doc: string;
  /** Gives undefined for what it cannot take. */
  readonly read: (value: Value) => T | undefined;
  readonly role: "required" | "optional" | "rest" | "keywords" | "unsupported";
  readonly fallback?: T;
  /** Whether None is a value of its own here. Elsewhere None means "not given". */
  readonly takesNone?: boolean;
  /** Kept out of logs, events, listings and error messages. */
  readonly secret?: boolean;
}

export type ArgTable = Readonly<Record<string, Arg<unknown>>>;
export type Bound<Table extends ArgTable> = { [Name in keyof Table]: Table[Name] extends Arg<infer T> ? T : never };

/** A kind of argument, from a reader that gives undefined for what it cannot take. */
export function kind<T>(type: string, read: (value: Value) => T | undefined): (doc?: string) => Arg<T> {
  return (doc = "") => ({ type, doc, read, role: "required" });
}

/** What `arg` makes of a value, or undefined if it cannot take it. */
export const readAs = <T>(arg: Arg<T>, value: Value): T | undefined => arg.read(value);

function readNumber(value: Value): number | undefined {
  if (typeof value === "string") return value.trim() && !Number.isNaN(Number(value)) ? Number(value) : undefined;
  return typeof value === "boolean" || numeric(value) === undefined ? undefined : Number(numeric(value));
}

const FLAG_WORDS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/** Text. YAML makes numbers and booleans of bare words, so those are taken as Python prints them. */
export const text = kind("text", (value) => {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return value === null || isList(value) || isDict(value) ? undefined : str(value);
});

export const number = kind("a number", readNumber);

export const integer = kind("a whole number", (value) => {
  const found = readNumber(value);
  return Number.isInteger(found) ? found : undefined;
});

export const flag = kind("True or False", (value) => {
  if (typeof value === "string") return value === "" ? false : FLAG_WORDS.get(value.toLowerCase());
  return numeric(value) === undefined ? undefined : truthy(value);
});

export const dict = kind<Dict>("a mapping", (value) => (isDict(value) ? value : undefined));

const anything = kind<Value>("any value", (value) => value);
export const anyValue = (doc?: string): Arg<Value> => ({ ...anything(doc), takesNone: true });

export const oneOf = <const Word extends string>(words: readonly Word[], doc?: string): Arg<Word> =>
  kind(`one of ${words.join(", ")}`, (value) => words.find((word) => word === str(value)))(doc);

/** A list. A single item counts as a list of one. */
export const listOf = <T>(item: Arg<T>, doc = item.doc): Arg<T[]> =>
  kind(`a list, each item ${item.type}`, (value) => {
    const items = asList(value).map((one) => readAs(item, one));
    return items.includes(undefined) ? undefined : (items as T[]);
  })(doc);

/** A list of words, or one text that holds them between commas. */
export const words = kind("a list, or text with commas", (value) => {
  if (typeof value !== "string") return readAs(listOf(text()), value);
  return value.split(",").flatMap((word) => word.trim() || []);
});

/** A mapping from text to one kind of value. */
export const mapOf = <T>(item: Arg<T>, doc = item.doc): Arg<Map<string, T>> =>
  kind(`a mapping, each value ${item.type}`, (value) => {
    if (!isDict(value)) return undefined;
    const made = new Map([...value].map(([key, one]) => [str(key), readAs(item, one)]));
    return [...made.values()].includes(undefined) ? undefined : (made as Map<string, T>);
  })(doc);

/** The first of two kinds that takes the value. */
export const either = <A, B>(first: Arg<A>, second: Arg<B>, doc = first.doc): Arg<A | B> =>
  kind<A | B>(`${first.type}, or ${second.type}`, (value) => readAs(first, value) ?? readAs(second, value))(doc);

export function optional<T>(arg: Arg<T>): Arg<T | undefined>;
export function optional<T>(arg: Arg<T>, fallback: NoInfer<T>): Arg<T>;
export function optional<T>(arg: Arg<T>, fallback?: T): Arg<T | undefined> {
  return { ...arg, role: "optional", fallback };
}

export const secret = <T>(arg: Arg<T>): Arg<T> => ({ ...arg, secret: true });

/** Python's `*args`. The entries after it can be given by name only. */
export const rest = <T>(item: Arg<T>): Arg<T[]> => ({ ...listOf(item), role: "rest" });

/** Python's `**kwargs`, for a function that passes them on or gives each a meaning. Never a way to ignore them. */
export const keywords = (doc: string): Arg<Dict> => ({ ...dict(doc), role: "keywords" });

/** An argument of Salt's that is refused by name unless it is None, False or empty. It keeps its position. */
export const unsupported = (why: string): Arg<undefined> => ({
  ...kind("left out", () => undefined)(why),
  role: "unsupported",
});
