import { parse, stringify, TomlError } from "smol-toml";
import { messageOf, UserError } from "../../errors.ts";
import { str } from "../../values/repr.ts";
import { Float, float, int, isDict, isInt, isList, type Value } from "../../values/value.ts";

// On the library's side every integer is a bigint, which keeps `1` and `1.0` apart.
function toLibrary(value: Value): unknown {
  if (isDict(value)) return Object.fromEntries([...value].map(([key, item]) => [str(key), toLibrary(item)]));
  if (isList(value)) return value.map(toLibrary);
  return isInt(value) ? BigInt(value) : value instanceof Float ? value.value : value;
}

function fromLibrary(value: unknown): Value {
  if (typeof value === "bigint") return int(value);
  if (typeof value === "number") return float(value);
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(fromLibrary);
  if (typeof value !== "object" || value === null) return value as Value;
  return new Map(Object.entries(value).map(([key, item]) => [key, fromLibrary(item)]));
}

export function writeToml(value: Value): string {
  try {
    return stringify(toLibrary(value), { numbersAsFloat: true });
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
