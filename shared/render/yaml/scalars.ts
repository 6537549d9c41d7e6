// What an unquoted scalar means: YAML 1.1 as Salt reads it.
import { type Float, float, int, type Value } from "../../values/value.ts";

const spellings = (word: string): string[] => [word, word.charAt(0).toUpperCase() + word.slice(1), word.toUpperCase()];

const WORDS = new Map<string, Value>([
  ...["yes", "true", "on"].flatMap(spellings).map((word) => [word, true] as const),
  ...["no", "false", "off"].flatMap(spellings).map((word) => [word, false] as const),
  ...["", "~", ...spellings("null")].map((word) => [word, null] as const),
]);

const INTEGER = /^[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const TIMESTAMP =
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

/** Leading zeros are dropped, so that a file mode keeps its digits. After a sign they still mean octal. */
export function readInteger(text: string): number | bigint | undefined {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  const [, sign, digits] = /^([-+]?)(0b[01]+|0x[\da-fA-F]+|\d+(?::\d+)*)$/.exec(text.replaceAll("_", "")) ?? [];
  if (digits === undefined) return undefined;
  const parts = sign && /^0[0-7]+$/.test(digits) ? [`0o${digits}`] : digits.split(":");
  const size = parts.reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return int(sign === "-" ? -size : size);
}

export function readFloat(text: string): number | Float | undefined {
  const digits = text.replaceAll("_", "").toLowerCase().replace(/^[-+]/, "");
  if (digits === ".nan") return Number.NaN;
  const size = digits === ".inf" ? Infinity : digits.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return Number.isNaN(size) || !digits ? undefined : float(text.startsWith("-") ? -size : size);
}

export function resolvePlain(text: string): Value {
  const first = text.charCodeAt(0);
  // From `+` to `9`: all that a number can start with.
  if (first >= 0x2b && first <= 0x39) {
    if (INTEGER.test(text)) return readInteger(text) ?? text;
    return FLOAT.test(text) ? (readFloat(text) ?? text) : text;
  }
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  return word === undefined ? text : word;
}

/** Whether a reader of YAML 1.1 would take this for something other than text, were it not quoted. */
export const looksTyped = (text: string): boolean =>
  WORDS.has(text) || INTEGER.test(text) || FLOAT.test(text) || TIMESTAMP.test(text) || text === "<<" || text === "=";

/** The letters that follow a backslash in double quotes, with what each stands for. */
export const ESCAPES: ReadonlyMap<string, string> = new Map(
  [...'0abtnvfre"\\N_LP'].map((letter, i) => [letter, '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029'.charAt(i)]),
);
