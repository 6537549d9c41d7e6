import { setTimeout as sleep } from "node:timers/promises";

export interface Patience {
  readonly seconds: number;
  readonly intervalSeconds: number;
  readonly signal?: AbortSignal;
}

/** Looks until what it sees is good or the time is up, and gives what it saw last. It looks at least once. */
export async function poll<T>(look: () => Promise<T>, isGood: (seen: T) => boolean, patience: Patience): Promise<T> {
  const deadline = performance.now() + patience.seconds * 1000;
  for (;;) {
    const seen = await look();
    const left = deadline - performance.now();
    if (isGood(seen) || left <= 0) return seen;
    await sleep(Math.min(patience.intervalSeconds * 1000, left), undefined, { signal: patience.signal });
  }
}
