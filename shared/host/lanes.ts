/** Does the work of one lane in order, and of only so many lanes at once. Lanes take turns, so a full one starves none. */
export class Lanes {
  /** A lane is here for as long as it has work, waiting or under way. */
  readonly #waiting = new Map<string, (() => Promise<void>)[]>();
  readonly #ready = new Set<string>();
  #free = 0;

  /** Nothing starts before this. */
  open(width: number): void {
    this.#free = width;
    this.#advance();
  }

  /** `work` must not fail. */
  add(lane: string, work: () => Promise<void>): void {
    const waiting = this.#waiting.get(lane);
    if (waiting) return void waiting.push(work);
    this.#waiting.set(lane, [work]);
    this.#ready.add(lane);
    this.#advance();
  }

  #advance(): void {
    for (const lane of this.#ready) {
      if (this.#free <= 0) return;
      this.#ready.delete(lane);
      this.#free--;
      void this.#work(lane);
    }
  }

  async #work(lane: string): Promise<void> {
    const waiting = this.#waiting.get(lane) ?? [];
    await waiting.shift()?.();
    if (waiting.length) this.#ready.add(lane);
    else this.#waiting.delete(lane);
    this.#free++;
    this.#advance();
  }
}
