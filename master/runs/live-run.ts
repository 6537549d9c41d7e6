// The daemon's end of one live run: it hands the journal to a worker, and stores what the worker sends back.
import { EventEmitter, once } from "node:events";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import { checkParams } from "../../shared/protocol/methods.ts";
import type { Incoming } from "../../shared/protocol/peer.ts";
import { WorkerLostError } from "../../shared/protocol/worker-pool.ts";
import type { PublishedJob } from "../jobs/jobs.ts";
import { reportToEnd, requestSchema } from "../jobs/report.ts";
import type { Master } from "../services.ts";
import { whenThereIsRoom } from "../store/full-disk.ts";
import type { Database } from "../store/store.ts";
import type { Locks } from "./locks.ts";
import type { Assignment, Question } from "./questions.ts";
import type { Batch, Cancel, RunRecord, RunRecords } from "./records.ts";
import type { execute } from "./runs.tasks.ts";
import { RunView } from "./view.ts";

/** How long a run that is cancelled by force has to wind up, before it is ended without its results. */
const FORCE_GRACE_MS = 10_000;
const ANNOUNCE_MS = 100;
const MOST_WORKER_DEATHS = 3;
const DISOWNED = "The run is no longer this worker's.";

export class LiveRun {
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #abandon = new AbortController();
  #cancel?: Cancel;
  #over = false;
  /** How many of its workers have ended. */
  #gone = 0;
  #announcing?: NodeJS.Timeout;

  constructor(
    private readonly master: Master,
    private readonly records: RunRecords,
    private readonly locks: Locks,
    readonly record: RunRecord,
  ) {
    if (record.cancel) this.#noteCancel(record.cancel);
  }

  get cancelled(): boolean {
    return this.#cancel !== undefined;
  }

  /** Resolves soon after there is news, and at once when the run has ended or `signal` aborts. */
  async nextNews(signal: AbortSignal): Promise<void> {
    await once(this.#changes, "news", { signal }).catch(() => {});
  }

  announceEnd(): void {
    clearTimeout(this.#announcing);
    this.#changes.emit("news");
  }

  /** However quick the steps, watchers read the store only so often. */
  #announceSoon(): void {
    this.#announcing ??= setTimeout(() => {
      this.#announcing = undefined;
      this.#changes.emit("news");
    }, ANNOUNCE_MS);
  }

  async cancel(how: Cancel, user: string): Promise<void> {
    if (this.#cancel === how || this.#cancel === "by force") return;
    await this.records.cancel(this.record.id, how);
    const text = how === "gently" ? "Nothing new will start." : "What is running is being ended.";
    await this.say("", `Cancelled by ${user}. ${text}`);
    this.#noteCancel(how);
    await this.#patiently(() => this.locks.giveUp(this.record.id));
  }

  #noteCancel(how: Cancel): void {
    if (this.#cancel !== "by force") this.#cancel = how;
    this.#changes.emit("cancel");
    if (how === "by force") setTimeout(() => this.#abandon.abort(), FORCE_GRACE_MS).unref();
  }

  say(path: string, text: string): Promise<void> {
    return this.#store({ items: [{ time: Date.now(), path, news: { kind: "line", text } }] }, false);
  }

  /** Carries the run to its end. If the daemon stops first, it never settles: the next daemon takes the run up. */
  async carry(): Promise<Outcome> {
    try {
      for (let deaths = 1; ; deaths++) {
        const outcome = await this.#inWorker().catch((error) => this.#afterError(error, deaths));
        if (outcome) return outcome;
      }
    } finally {
      this.#over = true;
      this.#changes.emit("cancel");
    }
  }

  /** The outcome that an error makes, or nothing if another worker is to go on from the journal. */
  async #afterError(error: unknown, deaths: number): Promise<Outcome | undefined> {
    this.#gone++;
    if (this.master.stopping.aborted) return new Promise(() => {});
    if (this.#abandon.signal.aborted) {
      return {
        value: "Cancelled by force. A step on the master did not stop, and its outcome is unknown.",
        retcode: 1,
      };
    }
    if (!(error instanceof UserError))
      this.master.log.error(`Run ${this.record.id}: ${(error as Error).stack ?? error}`);
    if (!(error instanceof WorkerLostError)) return { value: messageOf(error), retcode: 1 };
    if (deaths >= MOST_WORKER_DEATHS) return { value: `${error.message} That happened ${deaths} times.`, retcode: 1 };
    await this.say("", `${error.message} Another goes on from the journal.`);
    return undefined;
  }

  async #inWorker(): Promise<Outcome> {
    const { id, user, call, started, busCursor } = this.record;
    const [entries, { items }] = await Promise.all([this.records.entries(id), this.records.news(id)]);
    const told = new Map([...new RunView(items).steps].map(([path, { status }]) => [path, status !== "running"]));
    const assignment: Assignment = { call, entries, told, started, busCursor, cancel: this.#cancel };
    return this.master.workers.run<typeof execute>("runs.execute", assignment, {
      jid: id,
      shared: true,
      user,
      signal: this.#abandon.signal,
      onAsk: (question, incoming) => this.#answer(question as Question, incoming),
    });
  }

  async #answer(question: Question, incoming: Incoming): Promise<unknown> {
    if (question.kind === "cancel") {
      while (!this.#over && this.#cancel === question.known) await once(this.#changes, "cancel");
      return this.#over ? undefined : this.#cancel;
    }
    // What a step makes of the daemon's stopping is not its outcome, so it must not be stored.
    if (this.#over || this.master.stopping.aborted) throw new UserError(DISOWNED);
    if (question.kind === "store") return this.#store(question.batch, question.sync);
    if (question.kind === "job") return reportToEnd(await this.#publish(question), incoming.progress);
    const request = { name: question.name, path: question.path, run: this.record.id };
    const gone = this.#gone;
    return this.#patiently(async () => {
      // After a wait for room, the run may have gone on without the worker that asked.
      if (this.#over || this.#gone !== gone) throw new UserError(DISOWNED);
      await (question.kind === "lock" ? this.#lock(request) : this.locks.release(request));
    });
  }

  async #publish({ request, batch }: Question & { kind: "job" }): Promise<PublishedJob> {
    const gone = this.#gone;
    let isStored = false;
    const first = (db: Database): Promise<unknown> => {
      // The next worker has not seen this job in the journal, and starts one of its own.
      if (this.#over || this.#gone !== gone) throw new UserError(DISOWNED);
      isStored = true;
      return this.records.appendIn(db, this.record.id, batch);
    };
    const job = await this.master.jobs.publish({ ...checkParams("job", requestSchema, request), first });
    if (isStored) this.#announceSoon();
    else await this.#patiently(() => this.master.store.write(first, { sync: false }).then(() => this.#announceSoon()));
    return job;
  }

  async #lock(request: { name: string; path: string; run: string }): Promise<void> {
    let said: Promise<void> | undefined;
    const taken = this.locks.take(request, (behind) => {
      const more = behind.length > 1 ? ` and ${behind.length - 1} more` : "";
      said = this.say(request.path, `Waiting for the lock '${request.name}', behind run ${behind[0]}${more}.`);
    });
    await Promise.all([taken, said, this.cancelled && this.locks.giveUp(request.run)]);
    if (said) await this.say(request.path, `Got the lock '${request.name}'.`);
  }

  async #store(batch: Batch, sync: boolean): Promise<void> {
    await this.#patiently(() => this.records.append(this.record.id, batch, sync));
    if (batch.items?.length) this.#announceSoon();
  }

  #patiently(write: () => Promise<void>): Promise<void> {
    return whenThereIsRoom(this.master.log, `Run ${this.record.id}`, write);
  }
}
