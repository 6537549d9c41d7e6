/** The wall clock, for deleting by age: a leap ahead must not make everything old at once. */
export class WaryClock {
  /** Each setting of the wall clock, in seconds from the steady one, with when it was last seen. */
  readonly #settings = new Map<number, number>();

  /** Notes how the clock is set. */
  look(): void {
    const steady = performance.now();
    this.#settings.set(Math.ceil((Date.now() - steady) / 1000), steady);
  }

  /** The time by the earliest setting that something younger than `lifetimeMs` may have been stamped under. */
  now(lifetimeMs: number): number {
    const steady = performance.now();
    const recent = [...this.#settings].filter(([, seen]) => steady - seen <= lifetimeMs);
    return recent.reduce((earliest, [seconds]) => Math.min(earliest, steady + seconds * 1000), Date.now());
  }
}
