// Python's `format` and `str.format`.
import { UserError } from "../errors.ts";
import { fixed, scientific } from "./decimal.ts";
import { floatRepr, repr, str } from "./repr.ts";
import { align } from "./text.ts";
import { isFloat, numeric, typeName, type Value } from "./value.ts";

export interface Spec {
  readonly fill: string;
  /** `<`, `>`, `^`, or `=` to pad after the sign. */
  readonly side: string;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping?: string;
  readonly precision?: number;
  readonly type: string;
  /** The `z` option: a number that rounds to zero has no minus. */
  readonly plainZero?: boolean;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(z)?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([a-zA-Z%])?$/su;
const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16 };

function grouped(digits: string, mark: string, size: number): string {
  const groups: string[] = [];
  for (let end = digits.length; end > 0; end -= size) groups.push(digits.slice(Math.max(end - size, 0), end));
  return groups.reverse().join(mark);
}

/** Sign, prefix, grouping and padding around the digits before the point and what follows them. */
function assemble(spec: Spec, negative: boolean, prefix: string, digits: string, tail: string): string {
  const head = (negative ? "-" : spec.sign === "-" ? "" : spec.sign) + prefix;
  let body = digits;
  if (spec.grouping && digits) {
    const size = spec.type in RADIXES ? 4 : 3;
    const room = spec.side === "=" && spec.fill === "0" ? spec.width - head.length - tail.length : 0;
    body = grouped(align(digits, room - Math.floor((room - 1) / (size + 1)), ">", "0"), spec.grouping, size);
  }
  if (spec.side === "=") return head + align(body + tail, spec.width - head.length, ">", spec.fill);
  return align(head + body + tail, spec.width, spec.side, spec.fill);
}

/** `precision` is the least number of digits, as `%` has it. */
export function formatWhole(number: bigint, spec: Spec): string {
  const radix = RADIXES[spec.type];
  const digits = align((number < 0n ? -number : number).toString(radix), spec.precision ?? 0, ">", "0");
  const prefix = spec.alternate && radix ? `0${spec.type}` : "";
  return assemble(spec, number < 0n, prefix, spec.type === "X" ? digits.toUpperCase() : digits, "");
}

function floatText(size: number, { type, precision, alternate }: Spec): string {
  if (!Number.isFinite(size)) return floatRepr(size) + (type === "%" ? "%" : "");
  const point = (digits: string): string => (alternate && !digits.includes(".") ? `${digits}.` : digits);
  const power = (exponent: number): string =>
    `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  if (type === "" && precision === undefined) return floatRepr(size);
  if (type === "%") return `${floatText(size * 100, { type: "f", precision, alternate } as Spec)}%`;
  if (type === "f" || type === "F") return point(fixed(size, precision ?? 6));
  if (type === "e" || type === "E") {
    const [mantissa, exponent] = scientific(size, precision ?? 6);
    return point(mantissa) + power(exponent);
  }
  const significant = Math.max(precision ?? 6, 1);
  const [mantissa, exponent] = scientific(size, significant - 1);
  const trim = (digits: string): string =>
    alternate || !digits.includes(".") ? point(digits) : digits.replace(/\.?0*$/, "");
  if (exponent < -4 || exponent >= significant - (type ? 0 : 1)) return trim(mantissa) + power(exponent);
  const digits = trim(fixed(size, significant - 1 - exponent));
  return type || digits.includes(".") ? digits : `${digits}.0`;
}

export function formatFloat(number: number, spec: Spec): string {
  const text = floatText(Math.abs(number), spec);
  const [, digits = "", tail = ""] = /^(\d*)(.*)$/.exec(/[EFG]/.test(spec.type) ? text.toUpperCase() : text) ?? [];
  const negative = (number < 0 || Object.is(number, -0)) && !(spec.plainZero && /^[0.]*(e|%|$)/.test(text));
  return assemble(spec, negative, "", digits, tail);
}

export function formatPlain(text: string, { precision, width, side, fill }: Spec): string {
  return align(precision === undefined ? text : [...text].slice(0, precision).join(""), width, side, fill);
}

export function character(code: number | bigint): string {
  if (code < 0 || code > 0x10ffff) throw new UserError(`There is no character with the code ${code}.`);
  return String.fromCodePoint(Number(code));
}

/** Python's `format(value, spec)`. */
export function formatValue(value: Value, written: string): string {
  if (!written) return str(value);
  const fail = (): never => {
    throw new UserError(`'${written}' is not a format for a value of type ${typeName(value)}.`);
  };
  const [, fill, side, sign, z, hash, zero, width, grouping, precision, type = ""] = SPEC.exec(written) ?? fail();
  const number = numeric(value);
  const spec: Spec = {
    fill: fill ?? zero ?? " ",
    side: side ?? (number === undefined ? "<" : zero ? "=" : ">"),
    sign: sign ?? "-",
    alternate: hash !== undefined,
    plainZero: z !== undefined,
    width: Number(width ?? 0),
    precision: precision === undefined ? undefined : Number(precision),
    grouping,
    type,
  };
  if (typeof value === "string") {
    return /^s?$/.test(type) && !(sign || z || hash || grouping || side === "=") ? formatPlain(value, spec) : fail();
  }
  if (number === undefined) return fail();
  if ((isFloat(value) ? /^[eEfFgGn%]?$/ : /[eEfFgG%]/).test(type)) return formatFloat(Number(number), spec);
  if (isFloat(value) || precision || !/^[bcdoxXn]?$/.test(type) || (grouping === "," && type in RADIXES)) return fail();
  return type === "c" ? formatPlain(character(number), spec) : formatWhole(BigInt(number), spec);
}

/** Python's `str`, `repr` or `ascii`, by its letter. */
export function convert(value: Value, letter: string): string {
  if (letter !== "a") return letter === "s" ? str(value) : repr(value);
  return repr(value).replace(/[^ -~]/gu, (one) => {
    const hex = (one.codePointAt(0) ?? 0).toString(16);
    return hex.length < 3 ? `\\x${hex}` : hex.length < 5 ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
  });
}

const FIELD = /\{\{|\}\}|\{((?:[^{}[:!]|\[[^\]]*\])*)(?:!([rsa]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;

/** Python's `str.format`. `find` gives a field's value from its path: `{0.a[1]}` asks for `[0, "a", 1]`. */
export function formatFields(template: string, find: (path: (string | number)[]) => Value): string {
  let automatic = 0;
  let manual = false;
  const fill = (text: string): string =>
    text.replace(FIELD, (all, field?: string, letter?: string, spec = "") => {
      if (field === undefined && all.length === 2) return all.charAt(0);
      if (field === undefined) throw new UserError(`A format has a stray '${all}'. Write '${all}${all}' for a brace.`);
      const path = Array.from(field.matchAll(/^[^.[]+|\.([^.[]*)|\[([^\]]*)\]/g), (part) => {
        const key = part[1] ?? part[2] ?? part[0];
        return /^\d+$/.test(key) ? Number(key) : key;
      });
      if (/^[^.[]/.test(field)) manual ||= typeof path[0] === "number";
      else path.unshift(automatic++);
      if (manual && automatic) throw new UserError("A format cannot mix numbered fields with '{}'.");
      const value = find(path);
      return formatValue(letter ? convert(value, letter) : value, fill(spec));
    });
  return fill(template);
}
