// Bounds how many connections may be open without an accepted key, and for how long.
import type { Socket } from "node:net";

export interface Stranger {
  /** Its key is pending, so it may stay for longer. */
  keepWaiting(): void;
  /** It is a stranger no more. */
  release(): void;
}

const LIMITS = { count: 4096, helloMs: 20_000, pendingMs: 300_000 };

/** The same for a TCP socket and for the TLS socket over it. */
const nameOf = (socket: Socket): string => `${socket.localAddress} ${socket.remoteAddress} ${socket.remotePort}`;

export class Strangers {
  readonly #open = new Map<string, Stranger & { evict(): void }>();

  constructor(private readonly limits = LIMITS) {}

  add(socket: Socket): void {
    // The oldest makes room. To turn the newest away would let idle connections lock the fleet out.
    if (this.#open.size >= this.limits.count) this.#open.values().next().value?.evict();
    const name = nameOf(socket);
    const evict = (): void => {
      release();
      socket.destroy();
    };
    let timer = setTimeout(evict, this.limits.helloMs).unref();
    const isListed = (): boolean => this.#open.get(name)?.evict === evict;
    const release = (): void => {
      clearTimeout(timer);
      if (isListed()) this.#open.delete(name);
    };
    const keepWaiting = (): void => {
      clearTimeout(timer);
      if (isListed()) timer = setTimeout(evict, this.limits.pendingMs).unref();
    };
    this.#open.set(name, { keepWaiting, release, evict });
    socket.once("close", release);
  }

  find(socket: Socket): Stranger | undefined {
    return this.#open.get(nameOf(socket));
  }
}
