// The worker's end of a run's journal. Writes gather, so that a result is committed together with the next dispatch.
import type { News } from "../../shared/functions/journal.ts";
import type { RequestOptions } from "../../shared/protocol/peer.ts";
import type { Entry } from "../../shared/steps/journal/entries.ts";
import type { Keeper } from "../../shared/steps/journal/replay.ts";
import type { JobRequest } from "../jobs/jobs.ts";
import type { JobNews } from "../jobs/report.ts";
import type { Question } from "./questions.ts";
import type { Batch } from "./records.ts";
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
    private readonly ask: (question: Question, options?: RequestOptions) => Promise<unknown>,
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

  /** What has gathered, if anything has. */
  #take(): Batch | undefined {
    clearTimeout(this.#timer);
    const [writes, items] = [[...this.#writes], this.#items];
    [this.#timer, this.#writes, this.#items] = [undefined, new Map(), []];
    if (!writes.length && !items.length) return undefined;
    const entries = writes.flatMap(([, entry]) => entry ?? []);
    const erased = writes.flatMap(([path, entry]) => (entry ? [] : path));
    return { entries, erased, items };
  }

  async flush(sync: boolean): Promise<void> {
    const batch = this.#take();
    if (batch || sync) this.#stored = this.#stored.then(() => this.ask({ kind: "store", batch: batch ?? {}, sync }));
    await this.#stored;
  }

  /**
   * Runs a job, whose message and commit take what has gathered along. Word that it is stored is held back for its
   * replies, so the next batch may wait a moment longer than after a `flush`.
   */
  async flushWith(request: JobRequest, onNews: (news: JobNews[]) => void): Promise<void> {
    const [earlier, batch] = [this.#stored, this.#take() ?? {}];
    let [isStored, onStored] = [false, (_stored?: Promise<unknown>): void => {}];
    this.#stored = new Promise((resolve) => (onStored = resolve));
    this.#stored.catch(() => {});
    const onProgress = (news: unknown): void => {
      isStored = true;
      onStored();
      onNews(news as JobNews[]);
    };
    try {
      await earlier;
      await this.ask({ kind: "job", batch, request }, { onProgress });
    } finally {
      // A job that is refused stores nothing.
      if (!isStored) onStored(earlier.then(() => this.ask({ kind: "store", batch, sync: false })));
    }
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
