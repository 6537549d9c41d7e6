// Tells those who watch a rollout which phase each node is in.
import type { Journal, Phase } from "../../functions/journal.ts";

export class Phases {
  readonly #begun = new Map<string, number>();

  constructor(private readonly journal: Journal) {}

  /** A replay comes through the same phases, so their numbers tell a watcher that it has heard of them. */
  async during<T extends { cause?: string } | undefined>(
    minion: string,
    phase: Phase,
    work: () => Promise<T>,
  ): Promise<T> {
    const number = this.#begun.get(minion) ?? 0;
    this.#begun.set(minion, number + 1);
    const news = { kind: "phase", minion, number, phase } as const;
    this.journal.tell(news);
    let failed = true;
    try {
      const outcome = await work();
      failed = Boolean(outcome?.cause);
      return outcome;
    } finally {
      this.journal.tell({ ...news, end: failed ? "failed" : "passed" });
    }
  }
}
