// One account's requests: spaced out, and repeated when the provider asks for patience.
import { setTimeout as sleep } from "node:timers/promises";
import { type Caller, CloudError } from "./provider.ts";

export interface Limits {
  readonly requestsPerSecond: number;
  /** How often a request is repeated. */
  readonly retries: number;
  /** The longest first wait. It doubles with each repeat. */
  readonly retrySeconds: number;
}

const LONGEST_WAIT_MS = 30_000;

export function limitedCaller({ requestsPerSecond, retries, retrySeconds }: Limits): Caller {
  const gap = 1000 / requestsPerSecond;
  let nextTurn = 0;

  async function takeTurn(): Promise<void> {
    const now = performance.now();
    const turn = Math.max(nextTurn, now);
    nextTurn = turn + gap;
    if (turn > now) await sleep(turn - now);
  }

  return async (request) => {
    for (let repeats = 0; ; repeats++) {
      await takeTurn();
      try {
        return await request();
      } catch (error) {
        if (!(error instanceof CloudError) || error.kind === "refused") throw error;
        if (repeats >= retries) throw new CloudError(`${error.message} (tried ${repeats + 1} times)`);
        const asked = (error.retryAfterSeconds ?? 0) * 1000;
        // The others hold back too, or they would use up the room that this one waits for.
        if (error.kind === "throttled") nextTurn = Math.max(nextTurn + gap, performance.now() + asked);
        const longest = Math.min(retrySeconds * 1000 * 2 ** repeats, LONGEST_WAIT_MS);
        await sleep(Math.max(asked, (longest * (1 + Math.random())) / 2));
      }
    }
  };
}
