// Stops a template that hoards while its process can still say so. One that ran out of heap would just end.
import { UserError } from "../errors.ts";
import { MIB } from "../limits.ts";

const BYTES_PER_ITEM = 8;
const BYTES_PER_LOOK = 4 * MIB;
/** The part of V8's limit that is for new objects. What is kept cannot stay there. */
const YOUNG_BYTES = 48 * MIB;
/** Shares of the heap. The gap between them spares a render that stays near the limit a collection at every look. */
const [REFUSED_ABOVE, COLLECTED_ABOVE] = [0.6, 0.7];

let unseenBytes = 0;
let collectGarbage: (() => void) | undefined;

/** Fails if too much of the heap is in use, or would be with `wanted` bytes more. */
export function checkMemory(wanted = 0): void {
  unseenBytes = 0;
  const v8 = process.getBuiltinModule("node:v8");
  const share = (): number => {
    const heap = v8.getHeapStatistics();
    return (heap.used_heap_size + wanted) / (heap.heap_size_limit - YOUNG_BYTES);
  };
  if (share() <= COLLECTED_ABOVE) return;
  if (!collectGarbage) {
    v8.setFlagsFromString("--expose-gc");
    collectGarbage = process.getBuiltinModule("node:vm").runInNewContext("gc");
    // V8 refuses a code cache that was made under other flags.
    v8.setFlagsFromString("--no-expose-gc");
  }
  collectGarbage?.();
  if (share() <= REFUSED_ABOVE) return;
  throw new UserError(
    `The template was stopped, as it needs over ${REFUSED_ABOVE * 100}% of this process's memory (worker_memory).`,
  );
}

/** Before a list is made. */
export function reserveItems(count: number): void {
  if (count * BYTES_PER_ITEM >= BYTES_PER_LOOK) checkMemory(count * BYTES_PER_ITEM);
}

/** For what an operation gave. The heap is looked at once enough has come together. */
export function counted<T>(made: T): T {
  if (typeof made === "string") unseenBytes += made.length;
  else if (Array.isArray(made)) unseenBytes += made.length * BYTES_PER_ITEM;
  if (unseenBytes >= BYTES_PER_LOOK) checkMemory();
  return made;
}
