// Filters over nested mappings. Those that write do so in place, and give the whole mapping.
import { messageOf, UserError } from "../../errors.ts";
import { type Arg, anyValue, dict, flag, optional, text } from "../../functions/args.ts";
import { defineFilter, type Filter, type FilterTable } from "../../jinja/filter.ts";
import { lookup, setPath } from "../../values/path.ts";
import {
  type Data,
  type Dict,
  equal,
  isDict,
  isList,
  markOrdered,
  toPlain,
  toValue,
  typeName,
  type Value,
} from "../../values/value.ts";
import { iterable } from "./kinds.ts";

const delimiter = optional(text(), ":");

/** `change` gets what the path holds now, or None, and gives what it is to hold. */
const atPath = <T>(value: Arg<T>, change: (old: Value, value: T) => Value): Filter =>
  defineFilter({ in_dict: dict(), keys: text(), value, delimiter, ordered_dict: optional(flag()) }, (args) => {
    const steps = args.keys.split(args.delimiter);
    const heldAt = (depth: number): Value =>
      steps
        .slice(0, depth)
        .reduce<Value>((held, step) => (isDict(held) ? (held.get(step) ?? null) : null), args.in_dict);
    const missing = [...steps.keys()].filter((depth) => !isDict(heldAt(depth)));
    const whole = setPath(args.in_dict, args.keys, change(heldAt(steps.length), args.value as T), args.delimiter);
    if (args.ordered_dict) for (const made of missing.map(heldAt).filter(isDict)) markOrdered(made);
    return whole;
  });

function extended(old: Value, items: Value[]): Value[] {
  const list = old ?? [];
  if (!isList(list)) throw new UserError(`The last key holds a ${typeName(list)}, and only a list can be added to.`);
  for (const item of [...items]) list.push(item);
  return list;
}

function updated(old: Value, over: Dict): Dict {
  const held = old ?? new Map();
  if (!isDict(held)) throw new UserError(`The last key holds a ${typeName(held)}, and only a mapping can be updated.`);
  for (const [key, item] of over) held.set(key, item);
  return held;
}

function compareDicts(old: Dict, now: Dict): Dict {
  const differing = [...new Set([...old.keys(), ...now.keys()])].filter((key) => !equal(old.get(key), now.get(key)));
  const side = (dict: Dict, key: Value): Value => (dict.has(key) ? (dict.get(key) ?? null) : "");
  return new Map(differing.map((key) => [key, toValue({ old: side(old, key), new: side(now, key) })]));
}

async function jsonQuery(data: Value, expression: string): Promise<Value> {
  const { default: jmespath } = await import("jmespath");
  try {
    return toValue(jmespath.search(toPlain(data), expression) as Data);
  } catch (error) {
    throw new UserError(`The JMESPath query '${expression}' failed: ${messageOf(error)}`);
  }
}

export const dictFilters: FilterTable = {
  traverse: defineFilter(
    { data: anyValue(), key: anyValue(), default: optional(anyValue(), null), delimiter },
    (args) => {
      const found = lookup(args.data, args.key, args.delimiter);
      return found === undefined ? args.default : found;
    },
  ),
  set_dict_key_value: atPath(anyValue(), (_, value) => value),
  append_dict_key_value: atPath(anyValue(), (old, value) => extended(old, [value])),
  extend_dict_key_value: atPath(iterable(), extended),
  update_dict_key_value: atPath(dict(), updated),
  compare_dicts: defineFilter({ old: optional(dict(), new Map()), new: optional(dict(), new Map()) }, (args) =>
    compareDicts(args.old, args.new),
  ),
  json_query: defineFilter({ data: anyValue(), expr: text() }, ({ data, expr }) => jsonQuery(data, expr)),
};
