// Python's `random`. A seeded choice, such as a cron minute drawn from the minion's id, must stay what Salt gave.
import { createHash, randomBytes } from "node:crypto";
import { UserError } from "../errors.ts";
import { str } from "./repr.ts";
import { isInt, type Value } from "./value.ts";

const SIZE = 624;
const SHIFT = 397;

const sha512 = (bytes: Uint8Array): Buffer => createHash("sha512").update(bytes).digest();

function seedNumber(seed: Value): bigint {
  if (isInt(seed) || typeof seed === "boolean") return BigInt(seed) < 0n ? -BigInt(seed) : BigInt(seed);
  const bytes = seed === null ? randomBytes(32) : Buffer.from(seed instanceof Uint8Array ? seed : str(seed));
  return BigInt(`0x${bytes.toString("hex")}${sha512(bytes).toString("hex")}`);
}

/** The Mersenne Twister's `init_by_array`, over the seed's 32-bit words. */
function seededState(seed: bigint): DataView {
  const key = [Number(seed & 0xffffffffn)];
  for (let rest = seed >> 32n; rest > 0n; rest >>= 32n) key.push(Number(rest & 0xffffffffn));
  const state = new DataView(new ArrayBuffer(SIZE * 4));
  const scrambled = (at: number, factor: number): number =>
    Math.imul(state.getUint32(at * 4) ^ (state.getUint32(at * 4) >>> 30), factor);
  state.setUint32(0, 19650218);
  for (let at = 1; at < SIZE; at++) state.setUint32(at * 4, scrambled(at - 1, 1812433253) + at);

  let at = 1;
  const mix = (factor: number, addend: number): void => {
    state.setUint32(at * 4, (state.getUint32(at * 4) ^ scrambled(at - 1, factor)) + addend);
    if (++at < SIZE) return;
    state.setUint32(0, state.getUint32((SIZE - 1) * 4));
    at = 1;
  };
  for (let i = 0; i < Math.max(SIZE, key.length); i++) mix(1664525, (key[i % key.length] ?? 0) + (i % key.length));
  for (let i = 1; i < SIZE; i++) mix(1566083941, -at);
  state.setUint32(0, 0x80000000);
  return state;
}

/** Not for secrets. None seeds it by chance. */
export class Random {
  readonly #state: DataView;
  #at = 0;

  constructor(seed: Value) {
    this.#state = seededState(seedNumber(seed));
  }

  #next(): number {
    const word = (ahead: number): number => this.#state.getUint32(((this.#at + ahead) % SIZE) * 4);
    const joined = (word(0) & 0x80000000) | (word(1) & 0x7fffffff);
    let next = word(SHIFT) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    this.#state.setUint32(this.#at * 4, next);
    this.#at = (this.#at + 1) % SIZE;
    next ^= next >>> 11;
    next ^= (next << 7) & 0x9d2c5680;
    next ^= (next << 15) & 0xefc60000;
    return (next ^ (next >>> 18)) >>> 0;
  }

  /** A whole number from 0 up to, and without, `limit`. */
  below(limit: number): number {
    if (limit < 1) throw new UserError("There is no number to choose from: the range is empty.");
    const bits = limit.toString(2).length;
    for (;;) {
      const drawn = bits <= 32 ? this.#next() >>> (32 - bits) : this.#next() + (this.#next() >>> (64 - bits)) * 2 ** 32;
      if (drawn < limit) return drawn;
    }
  }

  sample(items: readonly Value[], size: number): Value[] {
    if (size < 0 || size > items.length) throw new UserError(`A sample cannot take ${size} of ${items.length} items.`);
    // Python draws from a shrinking pool when that is smaller than a set of the chosen would be.
    const poolLimit = 21 + (size > 5 ? 4 ** Math.ceil(Math.log(size * 3) / Math.log(4)) : 0);
    if (items.length > poolLimit) {
      const chosen = new Set<number>();
      while (chosen.size < size) chosen.add(this.below(items.length));
      return [...chosen].map((at) => items[at] ?? null);
    }
    const pool = [...items];
    return Array.from({ length: size }, (_, taken) => {
      const at = this.below(pool.length - taken);
      const item = pool[at] ?? null;
      pool[at] = pool[pool.length - taken - 1] ?? null;
      return item;
    });
  }
}

/** Salt's `sample`, which seeds with the seed's digest. */
export const sampleOf = (items: readonly Value[], size: number, seed: Value): Value[] =>
  new Random(seed === null ? null : sha512(Buffer.from(str(seed))).toString("hex")).sample(items, size);
