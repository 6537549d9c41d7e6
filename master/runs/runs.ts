// The daemon's runs: starting, taking up after a restart, watching, cancelling and resuming.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UnknownFunctionError, UserError } from "../../shared/errors.ts";
import { bind } from "../../shared/functions/bind.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { orchestrations } from "../../shared/steps/orchestrations.ts";
import type { Question } from "../cluster/topic.ts";
import { type Master, perMaster } from "../services.ts";
import { whenThereIsRoom } from "../store/full-disk.ts";
import { LiveRun } from "./live-run.ts";
import type { LockState } from "./lock-queues.ts";
import { Locks } from "./locks.ts";
import { type Cancel, type RunRecord, RunRecords, type RunSummary } from "./records.ts";
import { resumption } from "./resume.ts";
import type { Item } from "./view.ts";

export interface RunRequest {
  /** From `jobs.newJid`. */
  readonly id: string;
  /** A call of one of the `orchestrations`. */
  readonly call: Call;
  readonly user: string;
}

export type RunState = RunSummary & LockState;

export interface Page {
  readonly run: RunState;
  readonly items: readonly Item[];
  /** From which to read on. */
  readonly cursor: number;
  /** Once it has ended. */
  readonly outcome?: Outcome;
}

const CANCEL: Question<{ id: string; how: Cancel; user: string }, void> = { name: "run.cancel" };
/** How often a run that another master carries is looked at. */
const LOOK_MS = 200;

/** What a run is called in listings. It checks the call's arguments on the way. */
function titleOf(call: Call): string {
  const definition = orchestrations.get(call.function);
  if (!definition) throw new UnknownFunctionError(`'${call.function}' does not start an orchestration.`);
  const { mods, fun, test } = bind(call.function, definition, call.args, call.kwargs);
  return `${Array.isArray(mods) ? mods.join(",") : (fun ?? "high data")}${test ? " (dry run)" : ""}`;
}

export class Runs {
  readonly #records: RunRecords;
  readonly #locks: Locks;
  readonly #live = new Map<string, LiveRun>();
  readonly #resuming = new Set<string>();
  #adopting: Promise<unknown> = Promise.resolve();
  /** Resolves once the runs that the last daemon left are going again. */
  readonly ready: Promise<void>;

  constructor(private readonly master: Master) {
    const { store, cluster } = master;
    this.#records = new RunRecords(store, cluster?.self);
    this.#locks = new Locks(store, cluster?.messages);
    cluster?.questions.answer(CANCEL, ({ id, how, user }) => this.#cancelOwn(id, how, user));
    this.ready = cluster ? this.#locks.load() : this.#takeUpOwn();
  }

  async #takeUpOwn(): Promise<void> {
    const left = (await this.#records.list(0)).map(({ id }) => id);
    await this.#locks.load(new Set(left));
    await this.#takeUp(left, "The master restarted. The run goes on from its journal.");
  }

  /** Takes over the runs of masters that have left the cluster. */
  async adopt(): Promise<void> {
    const line = `The run's master has gone. ${this.master.config.id} goes on from its journal.`;
    const adopted = this.#records.adopt().then((ids) => this.#takeUp(ids, line));
    this.#adopting = adopted.catch(() => {});
    await adopted;
  }

  async #takeUp(ids: readonly string[], line: string): Promise<void> {
    for (const id of ids) {
      const run = this.#enliven(await this.#records.get(id));
      await run.say("", line);
      this.#inBackground(run, true);
    }
  }

  /** Resolves when a run may have news. */
  #nextNews(id: string, signal: AbortSignal): Promise<void> {
    return this.#live.get(id)?.nextNews(signal) ?? sleep(LOOK_MS, undefined, { signal }).catch(() => {});
  }

  #enliven(record: RunRecord): LiveRun {
    const run = new LiveRun(this.master, this.#records, this.#locks, record);
    this.#live.set(record.id, run);
    return run;
  }

  async #create({ id, call, user }: RunRequest): Promise<LiveRun> {
    await this.ready;
    await this.master.cluster?.messages.catchUp();
    const [title, started, busCursor] = [titleOf(call), Date.now(), this.master.bus.cursor()];
    const record: RunRecord = { id, call, user, title, started, busCursor, status: "running" };
    const run = this.#enliven(record);
    await this.#records.create(record).catch((error) => {
      this.#live.delete(id);
      throw error;
    });
    return run;
  }

  async #end(run: LiveRun, outcome: Outcome): Promise<Outcome> {
    const { id } = run.record;
    const status = !outcome.retcode ? "succeeded" : run.cancelled ? "cancelled" : "failed";
    const store = () => Promise.all([this.#records.finish(id, status, outcome), this.#locks.releaseAll(id)]);
    await whenThereIsRoom(this.master.log, `The end of run ${id}`, store).finally(() => {
      this.#live.delete(id);
      run.announceEnd();
    });
    return outcome;
  }

  #inBackground(run: LiveRun, continued = false): void {
    const { id, call, user } = run.record;
    this.master.jobs
      .record("runner", { jid: id, call, user, continued }, () => run.carry())
      .then((outcome) => this.#end(run, outcome))
      .catch((error) => this.master.log.error(`The end of run ${id} could not be stored: ${messageOf(error)}`));
  }

  /** Returns once the run is stored. It is kept as a job too. */
  async start(request: RunRequest): Promise<void> {
    this.#inBackground(await this.#create(request));
  }

  /** Runs one to its end, for a runner, which is kept as a job already. */
  async run(request: RunRequest): Promise<Outcome> {
    const run = await this.#create(request);
    return this.#end(run, await run.carry());
  }

  has(id: string): Promise<boolean> {
    return this.#records.has(id);
  }

  /** Waits for a run to end. */
  async outcome(id: string): Promise<Outcome> {
    const { stopping, cluster } = this.master;
    await this.ready;
    const isRunning = async (): Promise<boolean> => Boolean(cluster) && (await this.#records.ownerOf(id)) !== undefined;
    while (!stopping.aborted && (this.#live.has(id) || (await isRunning()))) await this.#nextNews(id, stopping);
    const { outcome } = await this.#records.get(id);
    if (!outcome) throw new UserError(`The end of run ${id} is not stored.`);
    return outcome;
  }

  #stateOf({ id, title, user, status, cancel, started, ended }: RunSummary): RunState {
    return { id, title, user, status, cancel, started, ended, ...this.#locks.stateOf(id) };
  }

  async list(limit: number): Promise<RunState[]> {
    await this.ready;
    return (await this.#records.list(limit)).map((run) => this.#stateOf(run));
  }

  /** A run as it is now, with its news after a cursor. */
  async page(id: string, after = 0): Promise<Page> {
    await this.ready;
    // In this order, a run that has ended comes with all of its news.
    const [record, news] = await Promise.all([this.#records.get(id), this.#records.news(id, after)]);
    return { run: this.#stateOf(record), outcome: record.outcome, ...news };
  }

  /** Pages as news comes, up to the one with the outcome. */
  async *follow(id: string, after: number, signal: AbortSignal): AsyncIterable<Page> {
    await this.ready;
    for (let cursor = after; !signal.aborted; ) {
      const more = this.#nextNews(id, signal);
      const page = await this.page(id, cursor);
      yield page;
      if (page.outcome) return;
      cursor = page.cursor;
      await more;
    }
  }

  async cancel(id: string, how: Cancel, user: string): Promise<void> {
    const asked = await this.master.cluster?.askOwner(() => this.#records.ownerOf(id), CANCEL, { id, how, user });
    if (!asked) await this.#cancelOwn(id, how, user);
  }

  async #cancelOwn(id: string, how: Cancel, user: string): Promise<void> {
    await Promise.all([this.ready, this.#adopting]);
    const run = this.#live.get(id);
    if (run) return run.cancel(how, user);
    throw new UserError(`Run ${id} has ended already: it ${describeEnd(await this.#records.get(id))}.`);
  }

  /** Tries a failed or cancelled run again from where it failed. */
  async resume(id: string, user: string): Promise<void> {
    await this.ready;
    const stillRunning = (): Error => new UserError(`Run ${id} is still running. 'master runs attach ${id}' shows it.`);
    if (this.#live.has(id) || this.#resuming.has(id)) throw stillRunning();
    this.#resuming.add(id);
    try {
      const record = await this.#records.get(id);
      if (record.status === "running" && this.master.cluster) throw stillRunning();
      if (record.status === "succeeded") throw new UserError(`Run ${id} succeeded, so there is nothing to resume.`);
      const [entries, { items }] = await Promise.all([this.#records.entries(id), this.#records.news(id)]);
      const reopened = this.#records.reopen(record, resumption(entries, items, user));
      const run = this.#enliven({ ...record, cancel: undefined });
      try {
        if (!(await reopened)) throw stillRunning();
      } catch (error) {
        this.#live.delete(id);
        throw error;
      }
      this.#inBackground(run);
    } finally {
      this.#resuming.delete(id);
    }
  }
}

const describeEnd = ({ status }: RunSummary): string => (status === "cancelled" ? "was cancelled" : status);

export const runsOf = perMaster((master) => new Runs(master));
