// The attributes of `int` and `float`.
import { UserError } from "../../errors.ts";
import { fractionOf } from "../../values/decimal.ts";
import { floatRepr } from "../../values/repr.ts";
import { float, int, isFloat, numeric, tuple } from "../../values/value.ts";
import { asWhole, type Method, method, table } from "../native.ts";
import { Callable, type Item } from "../objects.ts";
import { checkSize } from "../output.ts";
import { isTrue, iterate } from "../protocol.ts";

const bits = (number: bigint): string => (number ? number.toString(2).replace("-", "") : "");

function toBytes(number: bigint, length: number, byteOrder: Item, signed: boolean): Uint8Array {
  checkSize(length * 8);
  if ((signed ? BigInt.asIntN : BigInt.asUintN)(length * 8, number) !== number) {
    throw new UserError(`${number} does not fit in ${length} bytes.`);
  }
  const hex = BigInt.asUintN(length * 8, number).toString(16);
  const bytes = Buffer.from(hex.padStart(length * 2, "0"), "hex");
  return byteOrder === "little" ? bytes.reverse() : bytes;
}

function fromBytes(_: bigint, source: Item, byteOrder: Item = "big", signed: Item = false): Item {
  const bytes = Buffer.from(iterate(source).map(asWhole));
  const number = BigInt(`0x0${(byteOrder === "little" ? bytes.reverse() : bytes).toString("hex")}`);
  return int(isTrue(signed) ? BigInt.asIntN(bytes.length * 8, number) : number);
}

const INT_METHODS = table<Method<bigint>>({
  from_bytes: method("bytes byteorder? signed?", fromBytes),
  bit_length: method("", (self) => bits(self).length),
  bit_count: method("", (self) => bits(self).replaceAll("0", "").length),
  conjugate: method("", int),
  as_integer_ratio: method("", (self) => tuple([int(self), 1])),
  to_bytes: method("length? byteorder? signed?", (self, length = 1, byteOrder = "big", signed = false) => {
    return toBytes(self, asWhole(length), byteOrder, isTrue(signed));
  }),
});

function hexOf(number: number): string {
  if (!Number.isFinite(number)) return floatRepr(number);
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(number);
  const [head, exponent] = [bytes.readInt8() < 0 ? "-0x" : "0x", (bytes.readUInt16BE() >> 4) & 0x7ff];
  if (number === 0) return `${head}0.0p+0`;
  const power = Math.max(exponent, 1) - 1023;
  return `${head}${exponent ? 1 : 0}.${bytes.toString("hex").slice(3)}p${power < 0 ? "" : "+"}${power}`;
}

const FLOAT_METHODS = table<Method<number>>({
  hex: method("", hexOf),
  is_integer: method("", Number.isInteger),
  conjugate: method("", float),
  as_integer_ratio: method("", (self) => {
    if (!Number.isFinite(self)) throw new UserError("Only a finite number is a ratio.");
    const [top, bottom] = fractionOf(Math.abs(self));
    return tuple([int(self < 0 ? -top : top), int(bottom)]);
  }),
});

function attribute<N>(
  methods: ReadonlyMap<string, Method<N>>,
  self: N,
  fields: Record<string, Item>,
  name: string,
): Item | undefined {
  const found = methods.get(name);
  return found ? new Callable(name, (args, kwargs) => found(self, args, kwargs)) : table(fields).get(name);
}

export function numberAttribute(item: Item, name: string): Item | undefined {
  const number = numeric(item) ?? 0;
  if (isFloat(item)) return attribute(FLOAT_METHODS, Number(number), { real: item, imag: float(0) }, name);
  return attribute(INT_METHODS, BigInt(number), { real: number, imag: 0, numerator: number, denominator: 1 }, name);
}
