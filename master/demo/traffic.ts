import { setTimeout as sleep } from "node:timers/promises";
import { request } from "../../shared/host/http.ts";

export interface Count {
  sent: number;
  /** Those that got no answer, or one that was not 200. */
  lost: number;
  /** How many got each body. */
  readonly answers: Map<string, number>;
}

const PAUSE_MS = 20;

/** Keeps requests flowing to a site, each client's one after another, until the function that it gives is called. */
export function startTraffic(url: string, clients: number): () => Promise<Count> {
  const count: Count = { sent: 0, lost: 0, answers: new Map() };
  let flowing = true;
  const client = async (): Promise<void> => {
    while (flowing) {
      count.sent += 1;
      const response = await request(url).catch(() => undefined);
      const body = response?.status === 200 ? response.body.toString().trim() : undefined;
      if (body === undefined) count.lost += 1;
      else count.answers.set(body, (count.answers.get(body) ?? 0) + 1);
      await sleep(PAUSE_MS);
    }
  };
  const all = Promise.all(Array.from({ length: clients }, client));
  return async () => {
    flowing = false;
    await all;
    return count;
  };
}
