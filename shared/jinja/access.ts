// Dots, brackets and calls. Every name is looked up in a table of ours, so no JavaScript property is ever reached.
import { ArgumentError, UserError } from "../errors.ts";
import { didYouMean } from "../values/nearest.ts";
import { numeric, Tuple } from "../values/value.ts";
import { counted } from "./memory.ts";
import { BYTES_METHODS } from "./methods/bytes.ts";
import { DICT_METHODS, LIST_METHODS, SEQUENCE_METHODS, SET_METHODS } from "./methods/collections.ts";
import { numberAttribute } from "./methods/numbers.ts";
import { TEXT_METHODS } from "./methods/text.ts";
import { type Method, type Runtime, refuse } from "./native.ts";
import { Callable, type Item, type Kwargs, reprOf, TemplateObject, typeOf, Undefined } from "./objects.ts";
import { adopt, type Maybe } from "./pending.ts";
import { isPlainList, isSetLike, itemAt } from "./protocol.ts";

/** What `groupby` gives: a pair whose parts also have names. */
export class Group extends Tuple<Item> {}

function bound<Self>(methods: ReadonlyMap<string, Method<Self>>, self: Self, name: string): Callable | undefined {
  const found = methods.get(name);
  return found && new Callable(name, (args, kwargs) => found(self, args, kwargs));
}

/** Python's `getattr`: methods, but no keys. */
export function attributeOf(object: Item, name: string): Item | undefined {
  if (object instanceof Map) return bound(DICT_METHODS, object, name);
  if (typeof object === "string") return bound(TEXT_METHODS, object, name);
  if (object instanceof Undefined) object.fail();
  if (object instanceof TemplateObject) return object.attribute?.(name);
  if (object instanceof Uint8Array) return bound(BYTES_METHODS, object, name);
  if (object instanceof Group && (name === "grouper" || name === "list")) return object[name === "list" ? 1 : 0];
  if (isSetLike(object)) return bound(SET_METHODS, object, name);
  if (Array.isArray(object)) return bound(isPlainList(object) ? LIST_METHODS : SEQUENCE_METHODS, object, name);
  return numeric(object) === undefined ? undefined : numberAttribute(object, name);
}

/** `written` is how the template spelt the object, if that is short enough to quote. */
export function lacking(runtime: Runtime, object: Item, key: Item, written?: string): Undefined {
  return runtime.missing(() => {
    if (key instanceof Undefined) return key.why();
    const subject = written ? `'${written}' (${typeOf(object)})` : `The ${typeOf(object)}`;
    if (typeof key !== "string") return `${subject} has no item ${reprOf(key)}.`;
    if (!(object instanceof Map)) return `${subject} has no attribute '${key}'.`;
    const keys = [...object.keys()].filter((known) => typeof known === "string");
    return `${subject} has no key '${key}'.${didYouMean(key, keys)}`;
  });
}

/** `object.name`: a method before a key. */
export function getAttribute(runtime: Runtime, object: Item, name: string, written?: string): Item {
  let found = attributeOf(object, name);
  if (found === undefined && object instanceof Map) found = object.get(name);
  return found === undefined ? lacking(runtime, object, name, written) : found;
}

/** `object[key]`: a key before a method. */
export function getItem(runtime: Runtime, object: Item, key: Item, written?: string): Item {
  if (object instanceof Undefined) object.fail();
  let found = itemAt(object, key);
  if (found === undefined && typeof key === "string") found = attributeOf(object, key);
  return found === undefined ? lacking(runtime, object, key, written) : found;
}

/** Puts the callee's name before a complaint about its arguments. */
export function named(name: string, error: unknown): unknown {
  return error instanceof ArgumentError && !error.reason.startsWith(name)
    ? new UserError(`${name}: ${error.reason}`)
    : error;
}

export function call(callee: Item, args: Item[], kwargs: Kwargs): Maybe<Item> {
  if (!(callee instanceof TemplateObject && callee.call)) refuse(callee, "something to call");
  try {
    return adopt(counted(callee.call(args, kwargs)));
  } catch (error) {
    throw callee instanceof Callable ? named(callee.name, error) : error;
  }
}
