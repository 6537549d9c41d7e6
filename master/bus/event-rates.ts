// Holds each minion to its share of the bus, so that one flood fills neither the store nor the reactor.
import { UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";

/** How many seconds' worth a minion may save up and fire at once. */
const BURST_SECONDS = 20;
const WARN_EVERY_MS = 60_000;

export class EventRates {
  /** Since the master started. */
  refused = 0;
  readonly #buckets = new Map<string, { used: number; at: number; warned: number }>();

  constructor(
    private readonly perSecond: () => number,
    private readonly log: Pick<Logger, "warning">,
  ) {}

  /** Counts events that a minion is about to fire, or throws if they are too many. */
  spend(minion: string, count = 1, now = performance.now()): void {
    const rate = this.perSecond();
    if (rate <= 0) return;
    const bucket = this.#buckets.get(minion) ?? { used: 0, at: now, warned: Number.NEGATIVE_INFINITY };
    this.#buckets.set(minion, bucket);
    bucket.used = Math.max(0, bucket.used - ((now - bucket.at) / 1000) * rate);
    bucket.at = now;
    if (bucket.used + count <= Math.max(1, rate * BURST_SECONDS)) {
      bucket.used += count;
      return;
    }
    this.refused += count;
    const message = `${minion} fires over ${rate} events a second (max_minion_event_rate), and the rest are refused.`;
    if (now - bucket.warned >= WARN_EVERY_MS) {
      bucket.warned = now;
      this.log.warning(message);
    }
    throw new UserError(message);
  }

  forget(minion: string): void {
    this.#buckets.delete(minion);
  }
}
