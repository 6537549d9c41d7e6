// Values as JSON that loses nothing. None, booleans, text and safe integers are themselves. All else is an array that
// starts with a tag: `i` and hex digits, `f` and a decimal, `b` and base64, `l` or `t` and items, `d` and keys and values.
import { UserError } from "../errors.ts";
import { type Dict, Float, float, int, isDict, isList, Tuple, tuple, typeName, type Value } from "../values/value.ts";

type Packed = null | boolean | number | string | Packed[];

const packFloat = (number: number): Packed => ["f", Object.is(number, -0) ? "-0" : String(number)];

function pack(value: Value): Packed {
  if (value === null || typeof value === "boolean" || typeof value === "string") return value;
  if (typeof value === "number" && !Number.isInteger(value)) return packFloat(value);
  if (typeof value === "number") return Number.isSafeInteger(value) ? value : pack(BigInt(value));
  if (typeof value === "bigint") return ["i", value.toString(16)];
  if (value instanceof Float) return packFloat(value.value);
  if (value instanceof Uint8Array) return ["b", Buffer.from(value).toString("base64")];
  if (isList(value)) return [value instanceof Tuple ? "t" : "l", ...value.map(pack)];
  if (isDict(value)) return ["d", ...[...value].flatMap(([key, item]) => [pack(key), pack(item)])];
  throw new UserError(`A ${typeName(value)} cannot be given to Python.`);
}

function unpack(packed: Packed): Value {
  if (!Array.isArray(packed)) return packed;
  const [tag, first] = packed as [string, string];
  if (tag === "i") return int(first.startsWith("-") ? -BigInt(`0x${first.slice(1)}`) : BigInt(`0x${first}`));
  if (tag === "f") return float(Number(first));
  if (tag === "b") return Buffer.from(first, "base64");
  const items = packed.slice(1).map(unpack);
  if (tag !== "d") return tag === "t" ? tuple(items) : items;
  const made: Dict = new Map();
  for (let at = 0; at < items.length; at += 2) made.set(items[at] ?? null, items[at + 1] ?? null);
  return made;
}

export const toLine = (value: Value): string => `${JSON.stringify(pack(value))}\n`;

export const fromLine = (line: string): Value => unpack(JSON.parse(line));
