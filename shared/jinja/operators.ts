// Python's operators.
import { UserError } from "../errors.ts";
import { percentFormat } from "../values/percent.ts";
import { float, int, isFloat, numeric, Tuple, tuple } from "../values/value.ts";
import { formatBytes } from "./methods/bytes.ts";
import { isWhole, refuse, table } from "./native.ts";
import { dataOf, type Item, typeOf, Undefined, View, view } from "./objects.ts";
import { checkItems, checkSize } from "./output.ts";
import { contains, distinct, holds, isSetLike, iterate, order, same } from "./protocol.ts";

export type Operator = (a: Item, b: Item) => Item;

const MAX_INTEGER_BITS = 1_000_000;

function mismatch(operator: string, a: Item, b: Item): never {
  for (const item of [a, b]) if (item instanceof Undefined) item.fail();
  const hint = operator === "+" && (typeof a === "string" || typeof b === "string") ? " To join as text, use '~'." : "";
  throw new UserError(`'${operator}' does not work between ${typeOf(a)} and ${typeOf(b)}.${hint}`);
}

function nonZero<T extends number | bigint>(divisor: T): T {
  if (!divisor && !Number.isNaN(divisor)) throw new UserError("Division by zero.");
  return divisor;
}

/** `real` also serves whole numbers while its result is a safe one; `whole` gives a number where a float is due. */
function arithmetic(
  operator: string,
  real: (x: number, y: number) => number,
  whole: (x: bigint, y: bigint) => bigint | number,
  other?: (a: Item, b: Item) => Item | undefined,
): Operator {
  return (a, b) => {
    const x = numeric(a);
    const y = numeric(b);
    if (x === undefined || y === undefined) return other?.(a, b) ?? mismatch(operator, a, b);
    if (isFloat(a) || isFloat(b)) return float(real(Number(x), Number(y)));
    if (typeof x === "number" && typeof y === "number" && operator !== "/" && operator !== "**") {
      const quick = real(x, y);
      // Adding 0 turns -0, which no int is, into 0.
      if (Number.isSafeInteger(quick)) return quick + 0;
    }
    const exact = whole(BigInt(x), BigInt(y));
    return typeof exact === "number" ? float(exact) : int(exact);
  };
}

function modulo(x: number, y: number): number {
  const rest = x % nonZero(y);
  if (rest === 0) return y < 0 ? -0 : 0;
  return rest < 0 === y < 0 ? rest : rest + y;
}

function floorDivide(x: number, y: number): number {
  const rest = x % nonZero(y);
  const quotient = Math.round((x - rest) / y) - (rest !== 0 && rest < 0 !== y < 0 ? 1 : 0);
  return quotient === 0 ? (x / y) * 0 : quotient;
}

const wholeModulo = (x: bigint, y: bigint): bigint => ((x % nonZero(y)) + y) % y;

function power(x: number, y: number): number {
  const result = (y < 0 ? nonZero(x) : x) ** y;
  if (Number.isFinite(result) || !Number.isFinite(x) || !Number.isFinite(y)) return result;
  throw new UserError(
    Number.isNaN(result) ? "The result is not a real number." : "The result is too large for a float.",
  );
}

const bitsOf = (x: bigint): number => (x >= -1n && x <= 1n ? 0 : x.toString(16).length * 4);

function checkBits(bits: number): void {
  if (bits > MAX_INTEGER_BITS)
    throw new UserError(`The result would be too large: the limit is ${MAX_INTEGER_BITS} bits.`);
}

function wholePower(x: bigint, y: bigint): bigint | number {
  checkBits(bitsOf(x) * Number(y));
  return y < 0n ? power(Number(x), Number(y)) : x ** y;
}

/** Big integers are divided before they are rounded to floats. */
function wholeQuotient(x: bigint, y: bigint): number {
  if ([x, y].every((part) => Number.isSafeInteger(Number(part)))) return Number(x) / Number(nonZero(y));
  const digits = String(y).length + 40;
  return Number(`${(x * 10n ** BigInt(digits)) / nonZero(y)}e-${digits}`);
}

function wholeProduct(x: bigint, y: bigint): bigint {
  checkBits(bitsOf(x) + bitsOf(y));
  return x * y;
}

function join(a: Item, b: Item): Item | undefined {
  if (typeof a === "string" && typeof b === "string") {
    checkSize(a.length + b.length);
    return a + b;
  }
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    checkSize(a.length + b.length);
    return Buffer.concat([a, b]);
  }
  if (!Array.isArray(a) || !Array.isArray(b) || typeOf(a) !== typeOf(b) || a instanceof View) return undefined;
  checkItems(a.length + b.length);
  return a instanceof Tuple ? tuple(a.concat(b)) : a.concat(b);
}

function repeat(item: Item, times: Item): Item | undefined {
  if (!isWhole(times)) return undefined;
  const count = Math.max(Number(times), 0);
  if (typeof item === "string") {
    checkSize(item.length * count);
    return item.repeat(count);
  }
  if (!(Array.isArray(item) || item instanceof Uint8Array)) return undefined;
  checkItems(item.length * count);
  const items = Array.from({ length: item.length * count }, (_, i) => item[i % item.length] ?? null);
  if (item instanceof Uint8Array) return Uint8Array.from(items, Number);
  return item instanceof Tuple ? tuple(items) : items;
}

function without(a: Item, b: Item): Item | undefined {
  if (!isSetLike(a) && !isSetLike(b)) return undefined;
  const others = iterate(b);
  return view(
    "set",
    distinct(iterate(a)).filter((item) => !holds(others, item)),
  );
}

export const add = arithmetic(
  "+",
  (x, y) => x + y,
  (x, y) => x + y,
  join,
);
export const multiply = arithmetic(
  "*",
  (x, y) => x * y,
  wholeProduct,
  (a, b) => repeat(a, b) ?? repeat(b, a),
);
export const remainder = arithmetic("%", modulo, wholeModulo, (a, b) => {
  if (a instanceof Uint8Array) return formatBytes(a, b);
  return typeof a === "string" ? percentFormat(a, dataOf(b)) : undefined;
});

export const OPERATORS = table<Operator>({
  "+": add,
  "-": arithmetic(
    "-",
    (x, y) => x - y,
    (x, y) => x - y,
    without,
  ),
  "*": multiply,
  "/": arithmetic("/", (x, y) => x / nonZero(y), wholeQuotient),
  "//": arithmetic("//", floorDivide, (x, y) => (x - wholeModulo(x, y)) / y),
  "%": remainder,
  "**": arithmetic("**", power, wholePower),
  "==": same,
  "!=": (a, b) => !same(a, b),
  "<": (a, b) => order(a, b) < 0,
  "<=": (a, b) => order(a, b) <= 0,
  ">": (a, b) => order(a, b) > 0,
  ">=": (a, b) => order(a, b) >= 0,
  in: (a, b) => contains(b, a),
  "not in": (a, b) => !contains(b, a),
});

/** Unary `-` and `+`. */
export const signed = (item: Item, sign: 1 | -1): Item =>
  numeric(item) === undefined ? refuse(item, "a number") : multiply(item, sign);
