// Values as Python prints them.
import { Float, isDict, isList, Tuple, type Value } from "./value.ts";

export function floatRepr(number: number): string {
  if (Number.isNaN(number)) return "nan";
  if (!Number.isFinite(number)) return number > 0 ? "inf" : "-inf";
  if (number === 0) return Object.is(number, -0) ? "-0.0" : "0.0";
  const size = Math.abs(number);
  if (size >= 1e16 || size < 1e-4) return number.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  return Number.isInteger(number) ? `${number}.0` : String(number);
}

const SHORT_ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escaped(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return SHORT_ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(width, "0")}`;
}

function quoted(text: string, unprintable: RegExp): string {
  const body = text.replace(unprintable, escaped);
  return text.includes("'") && !text.includes('"') ? `"${body}"` : `'${body.replaceAll("'", "\\'")}'`;
}

/** Python's `repr`. An object that is no value, such as a template's macro, prints through its `toString`. */
export function repr(value: Value, open: Value[] = []): string {
  if (value === null) return "None";
  if (typeof value === "string") return quoted(value, /(?! )[\\\p{C}\p{Z}]/gu);
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return Number.isInteger(value) ? String(value) : floatRepr(value);
  if (value instanceof Float) return floatRepr(value.value);
  if (value instanceof Uint8Array) return `b${quoted(Buffer.from(value).toString("latin1"), /\\|[^ -~]/g)}`;
  if (!isList(value) && !isDict(value)) return String(value);
  if (open.includes(value)) return isList(value) ? "[...]" : "{...}";
  const inside = [...open, value];
  if (isDict(value)) return `{${[...value].map(([k, v]) => `${repr(k, inside)}: ${repr(v, inside)}`).join(", ")}}`;
  const items = value.map((item) => repr(item, inside)).join(", ");
  if (value instanceof Tuple) return value.length === 1 ? `(${items},)` : `(${items})`;
  return `[${items}]`;
}

/** Python's `str`. */
export const str = (value: Value): string => (typeof value === "string" ? value : repr(value));
