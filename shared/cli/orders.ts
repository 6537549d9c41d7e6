/** What a daemon has been told to do, by signals or from within. It does one thing at a time, and a stop comes first. */
export class Orders<Own extends string = never> {
  readonly #waiting = new Set<Own | "stop" | "reload">();
  #wake = (): void => {};

  constructor() {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => this.give("stop"));
    process.on("SIGHUP", () => this.give("reload"));
    // A closed terminal must not end the daemon.
    process.stderr.on("error", () => {});
  }

  give(order: Own | "stop" | "reload"): void {
    this.#waiting.add(order);
    this.#wake();
  }

  /** A stop is never used up. */
  async next(): Promise<Own | "stop" | "reload"> {
    if (!this.#waiting.size) await new Promise<void>((resolve) => (this.#wake = resolve));
    const [first] = this.#waiting;
    if (first === undefined || this.#waiting.has("stop")) return "stop";
    this.#waiting.delete(first);
    return first;
  }
}
