// Frames and stored blobs. Values keep their Python types; plain objects stay plain objects.
import { addExtension, Packr } from "msgpackr/index-no-eval";
import { Float, Tuple, tuple, type Value } from "../values/value.ts";

addExtension({
  Class: Float,
  type: 1,
  write: (float: Float) => float.value,
  read: (n: number) => new Float(Number(n)),
});
addExtension({ Class: Tuple, type: 2, write: (items: Tuple) => [...items], read: (items: Value[]) => tuple(items) });

const packr = new Packr({ mapsAsObjects: false, useBigIntExtension: true, copyBuffers: true, structuredClone: false });

export const encode = (data: unknown): Buffer => packr.pack(data);

/** What it gives is whatever the sender chose: check it before trusting it. */
export const decode = (bytes: Uint8Array): unknown => packr.unpack(bytes);

const MAX_DEPTH = 500;

/** Whether decoded data is made of values alone, and shallow enough to walk. */
export function isValue(data: unknown, depth = 0): data is Value {
  if (typeof data === "string" || typeof data === "number") return true;
  if (typeof data !== "object") return typeof data === "boolean" || typeof data === "bigint";
  if (data === null || data instanceof Float || data instanceof Uint8Array) return true;
  if (depth > MAX_DEPTH) return false;
  if (Array.isArray(data)) return data.every((item) => isValue(item, depth + 1));
  if (!(data instanceof Map)) return false;
  for (const key of data.keys()) if (!isValue(key, depth + 1)) return false;
  for (const item of data.values()) if (!isValue(item, depth + 1)) return false;
  return true;
}
