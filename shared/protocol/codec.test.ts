import { expect, test } from "vitest";
import { type Dict, float, tuple, type Value } from "../values/value.ts";
import { decode, encode, encodedOnce, Packed, unpacked } from "./codec.ts";

const large = (size: number): Dict =>
  new Map(Array.from({ length: size }, (_, i): [Value, Value] => [`é${i}`, tuple<Value>([i, float(i), 2n ** 70n])]));

test.each([20, 50_000])("a value of %i items that is encoded once gives the same frame", (size) => {
  const value = large(size);
  const once = encodedOnce(value);
  expect(once).toBeInstanceOf(Packed);
  expect(encodedOnce(value)).toBe(once);
  const frameOf = (one: Value): Buffer => encode([{ before: 1, value: one, after: 2 }, { before: 3 }, one]);
  expect(frameOf(once).equals(frameOf(value))).toBe(true);
  expect(encode(unpacked(once)).equals(encode(value))).toBe(true);
});

test("a small value stands for itself", () => {
  for (const value of [null, "text", [1], large(2)]) expect(unpacked(encodedOnce(value))).toBe(value);
});

test("no frame decodes to a packed value", () => {
  expect(() => decode(Uint8Array.of(0xd4, 3, 0xc0))).toThrow();
});
