// A queue in which nobody waits behind another's backlog.

/** Whose turn something is, from the widest group to the narrowest, such as a kind of work, a job and a minion. */
export type Lane = readonly string[];

/** Each key is a lane within this one, or a waiter, and moves to the back when it has had a turn. */
type Branch = Map<string | (() => void), Branch | undefined>;

function remove(branch: Branch, [name, ...rest]: Lane, admit: () => void): void {
  const inner = name === undefined ? undefined : branch.get(name);
  if (inner) remove(inner, rest, admit);
  if (!inner?.size) branch.delete(name ?? admit);
}

function takeFirst(branch: Branch): (() => void) | undefined {
  for (const [key, inner] of branch) {
    branch.delete(key);
    if (typeof key !== "string") return key;
    const found = inner && takeFirst(inner);
    if (inner?.size) branch.set(key, inner);
    return found;
  }
  return undefined;
}

/** Lanes take turns at every level, and within one lane the first to come is the first to go. */
export class FairQueue {
  readonly #root: Branch = new Map();
  #size = 0;

  get size(): number {
    return this.#size;
  }

  /** Resolves when `admit` comes to it. If `signal` aborts first, it leaves the queue and rejects. */
  wait(lane: Lane = [], signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = (): void => {
        this.#size--;
        remove(this.#root, lane, admit);
        reject(signal?.reason);
      };
      const admit = (): void => {
        this.#size--;
        signal?.removeEventListener("abort", leave);
        resolve();
      };
      let branch = this.#root;
      for (const name of lane) {
        const inner = branch.get(name) ?? new Map();
        branch.set(name, inner);
        branch = inner;
      }
      branch.set(admit, undefined);
      this.#size++;
      signal?.addEventListener("abort", leave);
    });
  }

  /** Lets the next one go, and says whether there was one. */
  admit(): boolean {
    const next = takeFirst(this.#root);
    next?.();
    return next !== undefined;
  }
}
