// The open links whose other end has proved a key.
import type { Peer } from "../../shared/protocol/peer.ts";

/** The way to a minion's daemon: its link, or in a cluster the master that has its link. */
export interface Route {
  readonly id: string;
  readonly address: string;
  readonly peer: Pick<Peer, "isOpen" | "closed" | "close" | "request" | "notify">;
  /** The other master. */
  readonly via?: string;
}

export interface Link extends Route {
  /** In base64. */
  readonly publicKey: string;
  readonly peer: Peer;
  /** Lifts the limits on strangers, and opens the table of an accepted minion's methods. */
  admit(): void;
}

export class Links {
  readonly #all = new Map<string, Set<Link>>();
  readonly #serving = new Map<string, Route>();
  #ownCount = 0;
  readonly #awaySince = new Map<string, number>();
  readonly #started = performance.now();

  add(link: Link): void {
    const links = this.#all.get(link.id) ?? new Set();
    this.#all.set(link.id, links.add(link));
    void link.peer.closed.then(() => links.delete(link) && links.size === 0 && this.#all.delete(link.id));
  }

  /** A minion's daemon has one, and each `minion call` beside it another. */
  of(id: string): Link[] {
    return [...(this.#all.get(id) ?? [])];
  }

  /** Where a minion's jobs go. */
  serving(id: string): Route | undefined {
    const link = this.#serving.get(id);
    return link?.peer.isOpen ? link : undefined;
  }

  get connected(): string[] {
    return [...this.#serving.keys()].sort();
  }

  /** Of those on this master. */
  get connectedCount(): number {
    return this.#ownCount;
  }

  /** Every link to this master. */
  get own(): Link[] {
    return [...this.#all.values()].flatMap((links) => [...links]);
  }

  /** Sends the minion's jobs to this link from now on. `onLeave` is called when it ends with none in its place. */
  promote(link: Route, onLeave: () => void): void {
    const earlier = this.#serving.get(link.id);
    if (earlier === link) return;
    this.#serving.set(link.id, link);
    this.#awaySince.delete(link.id);
    if (!link.via) this.#ownCount++;
    earlier?.peer.close("the minion has connected anew");
    void link.peer.closed.then(() => {
      if (!link.via) this.#ownCount--;
      if (this.#serving.get(link.id) !== link) return;
      this.#serving.delete(link.id);
      this.expect(link.id);
      onLeave();
    });
  }

  /** Notes that a minion is likely to connect soon. */
  expect(id: string): void {
    this.#awaySince.set(id, performance.now());
  }

  /** When a minion that is not connected was last heard of, or else when this master started. */
  awaySince(id: string): number {
    return this.#serving.has(id) ? performance.now() : (this.#awaySince.get(id) ?? this.#started);
  }
}
