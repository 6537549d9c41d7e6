import { parse, stringify, TomlError } from "smol-toml";
import { messageOf, UserError } from "../../errors.ts";
import { str } from "../../values/repr.ts";
import { type Dict, Float, float, int, isDict, isInt, isList, type Value } from "../../values/value.ts";

// On the library's side every integer is a bigint, which keeps `1` and `1.0` apart.
const toLibrary = (value: Value): unknown =>
  isInt(value) ? BigInt(value) : value instanceof Float ? value.value : value;

function fromLibrary(value: unknown): Value {
  if (typeof value === "bigint") return int(value);
  if (typeof value === "number") return float(value);
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(fromLibrary);
  if (typeof value !== "object" || value === null) return value as Value;
  return new Map(Object.entries(value).map(([key, item]) => [key, fromLibrary(item)]));
}

function inline(value: Value): string {
  if (isList(value)) return `[${value.map((item) => ` ${inline(item)},`).join("")}]`;
  if (isDict(value)) return `{${[...value].map(([key, item]) => ` ${keyText(key)} = ${inline(item)}`).join(",")} }`;
  if (value === null) throw new UserError("a list holds None");
  return stringify({ v: toLibrary(value) }, { numbersAsFloat: true })
    .trimEnd()
    .slice("v = ".length);
}

const keyText = (key: Value): string => (/^[\w-]+$/.test(str(key)) ? str(key) : inline(str(key)));

interface Table {
  /** Its values and its arrays of tables. */
  readonly body: string;
  readonly below: readonly (readonly [name: string, Dict])[];
}

function tableOf(dict: Dict, prefix: string): Table {
  const [values, arrays, below]: [string[], string[], [string, Dict][]] = [[], [], []];
  for (const [key, item] of dict) {
    const name = prefix + keyText(key);
    if (isDict(item)) below.push([name, item]);
    else if (isList(item) && item.length && item.every(isDict)) arrays.push(...item.map((one) => member(name, one)));
    else if (item !== null) values.push(`${keyText(key)} = ${inline(item)}\n`);
  }
  return { body: [...values, ...arrays].join(""), below };
}

/** The tables below one, level by level. One that holds only tables needs no heading. */
function sectionsBelow({ below }: Table): string[] {
  const [queue, sections]: [(readonly [string, Dict])[], string[]] = [[...below], []];
  for (const [name, dict] of queue) {
    const table = tableOf(dict, `${name}.`);
    if (table.body || !table.below.length) sections.push(`[${name}]\n${table.body}`);
    queue.push(...table.below);
  }
  return sections;
}

function member(name: string, dict: Dict): string {
  const table = tableOf(dict, `${name}.`);
  const [values, sections] = [table.body, sectionsBelow(table).join("")];
  return values.startsWith("[") ? `[[${name}]]\n\n${values}${sections}` : `[[${name}]]\n${values}\n${sections}`;
}

/** In the layout of Python's `toml`, so that a file which Salt wrote does not change. */
export function writeToml(value: Value): string {
  try {
    if (!isDict(value)) throw new UserError("it is not a mapping");
    const top = tableOf(value, "");
    const join = (text: string, section: string): string =>
      text + (text && !text.endsWith("\n\n") ? "\n" : "") + section;
    return sectionsBelow(top).reduce(join, top.body);
  } catch (error) {
    throw new UserError(`This cannot be written as TOML: ${messageOf(error)}.`);
  }
}

export function readToml(text: string, file: string): Value {
  try {
    return fromLibrary(parse(text, { integersAsBigInt: true }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new UserError(`${error.message.split("\n")[0]}.`, { file, line: error.line });
  }
}
