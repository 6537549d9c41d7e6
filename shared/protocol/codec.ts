// Frames and stored blobs. Values keep their Python types; plain objects stay plain objects.
import { addExtension, Packr } from "msgpackr/index-no-eval";
import { type Dict, Float, isDict, isList, Opaque, Tuple, tuple, type Value } from "../values/value.ts";

addExtension({
  Class: Float,
  type: 1,
  write: (float: Float) => float.value,
  read: (n: number) => new Float(Number(n)),
});
addExtension({ Class: Tuple, type: 2, write: (items: Tuple) => [...items], read: (items: Value[]) => tuple(items) });

/** A value that is encoded already. `encode` writes its bytes as they are, so that `decode` gives the value. */
export class Packed extends Opaque {
  readonly type = "packed value";

  constructor(readonly bytes: Uint8Array) {
    super();
  }
}

type Allocate = (size: number) => { target: Uint8Array; position: number };

// A `pack` that gives nothing writes no header, so this type is never sent.
addExtension({
  Class: Packed,
  type: 3,
  pack({ bytes }: Packed, allocate: Allocate) {
    const { target, position } = allocate(bytes.length);
    target.set(bytes, position);
  },
} as never);

const packr = new Packr({ mapsAsObjects: false, useBigIntExtension: true, copyBuffers: true, structuredClone: false });

export const encode = (data: unknown): Buffer => packr.pack(data);

/** What it gives is whatever the sender chose: check it before trusting it. */
export const decode = (bytes: Uint8Array): unknown => packr.unpack(bytes);

const FEW_ITEMS = 16;

export const isLarge = (value: Value): value is Dict | Value[] =>
  isDict(value) ? value.size >= FEW_ITEMS : isList(value) && value.length >= FEW_ITEMS;

const packs = new WeakMap<object, Packed>();

/**
 * Stands for a value that no longer changes, in data that is only encoded. A large one is then encoded once, however
 * often it is stored and sent.
 */
export function encodedOnce(value: Value): Value {
  if (!isLarge(value)) return value;
  const packed = packs.get(value) ?? new Packed(encode(value));
  packs.set(value, packed);
  return packed.asValue();
}

/** The value that `encodedOnce` or `Packed` stands for, or any other as it is. */
export const unpacked = (value: Value): Value => (value instanceof Packed ? (decode(value.bytes) as Value) : value);

export const MAX_DEPTH = 500;

/** Whether its depth is a reason why `isValue` does not hold. */
export function isTooDeep(data: unknown, depth = 0): boolean {
  if (!Array.isArray(data) && !(data instanceof Map)) return false;
  return depth > MAX_DEPTH || Array.from(data.values()).some((item) => isTooDeep(item, depth + 1));
}

/** Whether decoded data is made of values alone, and shallow enough to walk. */
export function isValue(data: unknown, depth = 0): data is Value {
  if (typeof data === "string" || typeof data === "number") return true;
  if (typeof data !== "object") return typeof data === "boolean" || typeof data === "bigint";
  if (data === null || data instanceof Float || data instanceof Uint8Array) return true;
  if (depth > MAX_DEPTH) return false;
  if (Array.isArray(data)) return data.every((item) => isValue(item, depth + 1));
  if (!(data instanceof Map)) return false;
  let holds = true;
  data.forEach((item, key) => {
    holds &&= isValue(key, depth + 1) && isValue(item, depth + 1);
  });
  return holds;
}
