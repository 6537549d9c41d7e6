// What may follow `is`.
import { compileRegex, RE } from "../../values/regex.ts";
import { isFloat, isInt, numeric } from "../../values/value.ts";
import { isLower, isUpper } from "../methods/text.ts";
import { asText, type Builtin, native, table, withRuntime } from "../native.ts";
import { type Item, TemplateObject, textOf, Undefined, View } from "../objects.ts";
import { OPERATORS, type Operator, remainder } from "../operators.ts";
import { isPlainList, isTrue, same } from "../protocol.ts";

const check = (run: (value: Item) => boolean): Builtin => native("value", run);

const isContainer = (value: Item): boolean =>
  typeof value === "string" || Array.isArray(value) || value instanceof Map || value instanceof Uint8Array;

function isIterable(value: Item): boolean {
  if (value instanceof Undefined) return value.or(true);
  return isContainer(value) || (value instanceof TemplateObject && value.items !== undefined);
}

function comparison(operator: string, ...aliases: string[]): Record<string, Builtin> {
  const test = native("value other", OPERATORS.get(operator) as Operator);
  return Object.fromEntries([operator, ...aliases].map((name) => [name, test]));
}

export const TESTS = table<Builtin>({
  defined: check((value) => !(value instanceof Undefined)),
  undefined: check((value) => value instanceof Undefined),
  none: check((value) => value === null),
  boolean: check((value) => typeof value === "boolean"),
  true: check((value) => value === true),
  false: check((value) => value === false),
  integer: check(isInt),
  float: check(isFloat),
  number: check((value) => numeric(value) !== undefined),
  string: check((value) => typeof value === "string"),
  mapping: check((value) => value instanceof Map),
  list: check(isPlainList),
  iterable: check(isIterable),
  sequence: check((value) => (value instanceof View ? value.kind === "range" : isContainer(value))),
  callable: check(
    (value) => value instanceof Undefined || (value instanceof TemplateObject && value.call !== undefined),
  ),
  lower: check((value) => isLower(textOf(value))),
  upper: check((value) => isUpper(textOf(value))),
  odd: check((value) => same(remainder(value, 2), 1)),
  even: check((value) => same(remainder(value, 2), 0)),
  divisibleby: native("value num", (value, divisor) => same(remainder(value, divisor), 0)),
  sameas: native("value other", (value, other) => value === other),
  filter: withRuntime("value", (runtime, name) => runtime.knows("filter", textOf(name))),
  test: withRuntime("value", (runtime, name) => runtime.knows("test", textOf(name))),
  match: native("txt rgx ignorecase? multiline?", (text, pattern, ignoreCase = false, multiline = false) => {
    const flags = (isTrue(ignoreCase) ? RE.IGNORECASE : 0) | (isTrue(multiline) ? RE.MULTILINE : 0);
    return compileRegex(asText(pattern), flags).match(asText(text)) !== null;
  }),
  ...comparison("in"),
  ...comparison("==", "eq", "equalto"),
  ...comparison("!=", "ne"),
  ...comparison("<", "lt", "lessthan"),
  ...comparison("<=", "le"),
  ...comparison(">", "gt", "greaterthan"),
  ...comparison(">=", "ge"),
});
