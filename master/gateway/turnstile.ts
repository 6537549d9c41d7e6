// Shares the daemon's time among minions, so that its event loop comes round often however much they ask.
import { FairQueue, type Lane } from "../../shared/protocol/fair-queue.ts";
import type { Dispatch, Peer } from "../../shared/protocol/peer.ts";

/** Costly requests get this much of each turn of the event loop, or one request if that takes longer. */
const SLICE_MS = 5;
const MOST_IN_A_SLICE = 64;
const COSTLY_METHODS = /^(file\.|ask|pillar)/;
const COSTLY_BYTES = 8192;

export class Turnstile {
  readonly #queue = new FairQueue();
  #isDue = false;

  /**
   * A link's methods, in the order of asking. A costly one waits for its lane's turn, and until the link has read
   * the earlier answers.
   */
  guard(peer: Peer, laneOf: () => Lane, dispatch: Dispatch): Dispatch {
    let last: Promise<void> | undefined;
    return (method, params, incoming) => {
      const isCostly = COSTLY_METHODS.test(method) || (incoming.bytes ?? 0) > COSTLY_BYTES;
      if (!isCostly && !last) return dispatch(method, params, incoming);
      const turn = Promise.resolve(last).then(() => (isCostly ? this.#pass(peer, laneOf) : undefined));
      last = turn;
      return turn.then(() => {
        if (last === turn) last = undefined;
        // Nobody would hear the answer. A result comes again on the next link.
        return peer.isOpen ? dispatch(method, params, incoming) : undefined;
      });
    };
  }

  async #pass(peer: Peer, laneOf: () => Lane): Promise<void> {
    await peer.caughtUp();
    if (!peer.isOpen) return;
    const admitted = this.#queue.wait(laneOf());
    if (!this.#isDue) this.#planSlice();
    await admitted;
  }

  /** Node runs the promises that one immediate settles before the next, so each sees the time that the others took. */
  #planSlice(): void {
    let end: number | undefined;
    const step = (): void => {
      end ??= performance.now() + SLICE_MS;
      if (performance.now() < end) this.#queue.admit();
    };
    this.#isDue = true;
    for (let left = Math.min(this.#queue.size, MOST_IN_A_SLICE); left > 0; left--) setImmediate(step);
    setImmediate(() => {
      this.#isDue = false;
      if (this.#queue.size > 0) this.#planSlice();
    });
  }
}
