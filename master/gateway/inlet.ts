// Reads from a minion no faster than the master can take it in. The rest waits in the network, at the sender's cost.
import type { WebSocket } from "ws";
import { maxFrameBytes } from "../../shared/limits.ts";

/** After so many frames, the other links get their turn. */
const FRAMES_AT_ONCE = 64;

export class Inlet {
  #frames = 0;
  #heldBytes = 0;

  constructor(private readonly ws: WebSocket) {
    ws.on("message", () => {
      if (++this.#frames !== FRAMES_AT_ONCE) return;
      ws.pause();
      setImmediate(() => {
        this.#frames = 0;
        this.#flow();
      });
    });
  }

  /** Counts a request's size against the link until it is answered. */
  async hold(bytes: number, answer: () => unknown): Promise<unknown> {
    this.#heldBytes += bytes;
    if (this.#heldBytes > maxFrameBytes()) this.ws.pause();
    try {
      return await answer();
    } finally {
      this.#heldBytes -= bytes;
      this.#flow();
    }
  }

  #flow(): void {
    if (this.ws.isPaused && this.#frames < FRAMES_AT_ONCE && this.#heldBytes <= maxFrameBytes()) this.ws.resume();
  }
}
