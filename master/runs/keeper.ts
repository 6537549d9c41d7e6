// The worker's end of a run's journal. Writes gather, so that a result is committed together with the next dispatch.
import type { News } from "../../shared/functions/journal.ts";
import type { Entry } from "../../shared/steps/journal/entries.ts";
import type { Keeper } from "../../shared/steps/journal/replay.ts";
import type { Question } from "./questions.ts";
import type { Item } from "./view.ts";

const GATHER_MS = 100;
const LONGEST_COMMENT = 4000;

export class DaemonKeeper implements Keeper {
  /** By path; nothing for one that is erased. */
  #writes = new Map<string, Entry | undefined>();
  #items: Item[] = [];
  #timer?: NodeJS.Timeout;
  /** Once a batch has failed, no later one is sent, and every flush fails. */
  #stored: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly ask: (question: Question) => Promise<unknown>,
    private readonly told: ReadonlyMap<string, boolean>,
  ) {}

  write(entry: Entry): void {
    this.#writes.set(entry.path, entry);
    this.#soon();
  }

  erase(path: string): void {
    this.#writes.set(path, undefined);
    this.#soon();
  }

  tell(path: string, news: News): void {
    if ((news.kind === "started" && this.told.has(path)) || (news.kind === "ended" && this.told.get(path))) return;
    if (news.kind === "counts")
      this.#items = this.#items.filter((one) => one.news.kind !== "counts" || one.path !== path);
    const short = news.kind === "ended" ? { ...news, comment: news.comment.slice(0, LONGEST_COMMENT) } : news;
    this.#items.push({ time: Date.now(), path, news: short });
    this.#soon();
  }

  #soon(): void {
    this.#timer ??= setTimeout(() => this.flush(false).catch(() => {}), GATHER_MS);
  }

  async flush(sync: boolean): Promise<void> {
    clearTimeout(this.#timer);
    const [writes, items] = [[...this.#writes], this.#items];
    [this.#timer, this.#writes, this.#items] = [undefined, new Map(), []];
    if (writes.length || items.length || sync) {
      const entries = writes.flatMap(([, entry]) => entry ?? []);
      const erased = writes.flatMap(([path, entry]) => (entry ? [] : path));
      this.#stored = this.#stored.then(() => this.ask({ kind: "store", batch: { entries, erased, items }, sync }));
    }
    await this.#stored;
  }

  async lock(name: string, path: string): Promise<void> {
    await this.flush(false);
    await this.ask({ kind: "lock", name, path });
  }

  async unlock(name: string, path: string): Promise<void> {
    await this.flush(false);
    await this.ask({ kind: "unlock", name, path });
  }
}
