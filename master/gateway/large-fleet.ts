// What the daemon does differently once very many are connected.

const LARGE_FLEET = 2000;
const GROWTH_PERCENT = 60;

/**
 * V8 lets a busy heap grow to four times what is in use, which with a large fleet is most of the master's memory.
 * A small fleet is left alone: under a changed flag, chunks that load later cannot use their code cache.
 */
export function adaptHeap(connections: number): void {
  if (connections !== LARGE_FLEET) return;
  process.getBuiltinModule("node:v8").setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
}
