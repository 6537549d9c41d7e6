// Built-in filters, tests and methods take items as they are, undefined ones too, under Python's calling rules.
import { ArgumentError, UserError } from "../errors.ts";
import { didYouMean } from "../values/nearest.ts";
import { isInt, type Value } from "../values/value.ts";
import type { Filter } from "./filter.ts";
import { type Item, type Kwargs, type Returned, typeOf, Undefined } from "./objects.ts";
import type { Maybe } from "./pending.ts";

/** What built-ins may ask of the render that they are part of. */
export interface Runtime {
  missing(why: () => string): Undefined;
  apply(kind: "filter" | "test", name: string, args: Item[], kwargs: Kwargs): Maybe<Item>;
  knows(kind: "filter" | "test", name: string): boolean;
  parse(format: "yaml" | "json", source: Item): Value;
}

export type Builtin = (args: Item[], kwargs: Kwargs, runtime: Runtime) => Returned;
export type Method<Self> = (self: Self, args: Item[], kwargs: Kwargs) => Returned;

/**
 * From a signature such as `value width?` to what orders a call's arguments. One that is left out stays undefined,
 * so that the implementation's default applies.
 */
function binder(signature: string): (args: Item[], kwargs: Kwargs) => Item[] {
  const words = signature.split(" ").filter(Boolean);
  const names = words.map((word) => word.replace("?", ""));
  const required = words.filter((word) => !word.endsWith("?")).length;
  return (args, kwargs) => {
    if (args.length > names.length) throw new ArgumentError(`too many arguments for (${names.join(", ")}).`);
    if (!kwargs.size && args.length >= required) return args;
    const ordered = [...args];
    for (const [name, item] of kwargs) {
      const index = names.indexOf(name);
      if (index < 0) throw new ArgumentError(`there is no argument '${name}'.${didYouMean(name, names)}`);
      if (index < args.length) throw new ArgumentError(`'${name}' is given twice.`);
      ordered[index] = item;
    }
    const lacking = names.find((_, index) => index < required && ordered[index] === undefined);
    if (lacking) throw new ArgumentError(`'${lacking}' is required.`);
    return ordered;
  };
}

export function native(signature: string, run: (...args: Item[]) => Returned): Filter {
  const order = binder(signature);
  return (args, kwargs) => run(...order(args, kwargs));
}

export function withRuntime(signature: string, run: (runtime: Runtime, ...args: Item[]) => Returned): Builtin {
  const order = binder(signature);
  return (args, kwargs, runtime) => run(runtime, ...order(args, kwargs));
}

export function method<Self>(signature: string, run: (self: Self, ...args: Item[]) => Returned): Method<Self> {
  const order = binder(signature);
  return (self, args, kwargs) => run(self, ...order(args, kwargs));
}

/** A table that has no inherited names. */
export const table = <T>(entries: Readonly<Record<string, T>>): ReadonlyMap<string, T> =>
  new Map(Object.entries(entries));

/** Fails for an item of the wrong type; for an undefined one, with its own reason. */
export function refuse(item: Item, wanted: string): never {
  if (item instanceof Undefined) item.fail();
  throw new UserError(`Expected ${wanted}, not a value of type ${typeOf(item)}.`);
}

export const asText = (item: Item): string => (typeof item === "string" ? item : refuse(item, "text"));

export const isWhole = (item: Item): item is number | bigint | boolean => isInt(item) || typeof item === "boolean";

export const asWhole = (item: Item): number => (isWhole(item) ? Number(item) : refuse(item, "a whole number"));
