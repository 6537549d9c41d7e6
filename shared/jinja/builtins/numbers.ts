// Jinja's filters for numbers.
import { ArgumentError, UserError } from "../../errors.ts";
import { fixed, roundFloat, scaled } from "../../values/decimal.ts";
import { float, int, isFloat, numeric } from "../../values/value.ts";
import { asWhole, type Builtin, native, refuse } from "../native.ts";
import { type Item, Undefined } from "../objects.ts";
import { signed } from "../operators.ts";
import { isTrue } from "../protocol.ts";

const DECIMAL = /^[-+]?(?:\d+(?:_\d+)*(?:\.(?:\d+(?:_\d+)*)?)?|\.\d+(?:_\d+)*)(?:e[-+]?\d+)?$/;
const PREFIXES: Readonly<Record<string, number>> = { "0b": 2, "0o": 8, "0x": 16 };

const numberOf = (item: Item): number | bigint => numeric(item) ?? refuse(item, "a number");

/** Python's `float`; undefined where that fails. */
function toFloat(item: Item): number | undefined {
  if (item instanceof Undefined) item.fail();
  if (numeric(item) !== undefined) return Number(numeric(item));
  if (typeof item !== "string" && !(item instanceof Uint8Array)) return undefined;
  const text = Buffer.from(item).toString().trim().toLowerCase();
  if (/^[-+]?nan$/.test(text)) return Number.NaN;
  if (/^[-+]?inf(inity)?$/.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return DECIMAL.test(text) ? Number(text.replaceAll("_", "")) : undefined;
}

/** Python's `int` of text; undefined where that fails. */
function readWhole(text: string, base: number): bigint | undefined {
  const [, sign, written = ""] = /^([-+]?)([\da-z]+(?:_[\da-z]+)*)$/.exec(text.trim().toLowerCase()) ?? [];
  const prefixed = PREFIXES[written.slice(0, 2)];
  const radix = base || prefixed || 10;
  const digits = (prefixed === radix ? written.slice(2) : written).replaceAll("_", "");
  let number = 0n;
  for (const digit of digits) {
    const worth = Number.parseInt(digit, radix);
    if (Number.isNaN(worth)) return undefined;
    number = number * BigInt(radix) + BigInt(worth);
  }
  return digits ? (sign === "-" ? -number : number) : undefined;
}

function toInt(item: Item, fallback: Item = 0, base: Item = 10): Item {
  const exact = typeof item === "string" ? readWhole(item, asWhole(base)) : item;
  if (typeof exact === "bigint") return int(exact);
  const number = toFloat(item);
  return number !== undefined && Number.isFinite(number) ? int(BigInt(Math.trunc(number))) : fallback;
}

function round(item: Item, precision: Item = 0, how: Item = "common"): Item {
  const [number, digits] = [numberOf(item), asWhole(precision)];
  if (how === "ceil" || how === "floor") return float((Math[how](Number(number) * 10 ** digits) + 0) / 10 ** digits);
  if (how !== "common") throw new ArgumentError("'method' must be common, ceil or floor.");
  if (isFloat(item)) return float(roundFloat(Number(number), digits));
  if (digits >= 0) return number;
  const sign = number < 0 ? -1n : 1n;
  return int(sign * scaled([sign * BigInt(number), 1n], digits) * 10n ** BigInt(-digits));
}

function fileSize(item: Item, binary: Item = false): string {
  const size = toFloat(item);
  if (size === undefined || !Number.isFinite(size)) throw new UserError("A file size must be a number.");
  const base = isTrue(binary) ? 1024 : 1000;
  if (size < base) return size === 1 ? "1 Byte" : `${Math.trunc(size)} Bytes`;
  let power = 1;
  while (power < 8 && size >= base ** (power + 1)) power++;
  const unit = base === 1024 ? `${" KMGTPEZY"[power]}iB` : `${" kMGTPEZY"[power]}B`;
  return `${fixed((base * size) / base ** (power + 1), 1)} ${unit}`;
}

export const NUMBER_FILTERS: Record<string, Builtin> = {
  abs: native("x", (item) =>
    isFloat(item) ? float(Math.abs(Number(numberOf(item)))) : signed(item, numberOf(item) < 0 ? -1 : 1),
  ),
  int: native("value default? base?", toInt),
  float: native("value default?", (item, fallback = float(0)) => {
    const number = toFloat(item);
    return number === undefined ? fallback : float(number);
  }),
  round: native("value precision? method?", round),
  filesizeformat: native("value binary?", fileSize),
};
