// A fleet and a journal in memory, for tests of orchestration steps.
import { RunningJob } from "../../minion/job.ts";
import { invoke, type Keywords, type Outcome } from "../../shared/functions/call.ts";
import type { BusEvent, Call, Fleet, Presence, Reply, RunOptions } from "../../shared/functions/fleet.ts";
import type { News } from "../../shared/functions/journal.ts";
import { type Entry, forgottenOnResume } from "../../shared/steps/journal/entries.ts";
import { type Keeper, Replay } from "../../shared/steps/journal/replay.ts";
import { compileTarget } from "../../shared/targeting/target.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { type Data, toPlain, toValue } from "../../shared/values/value.ts";
import { type TestContext, testContext } from "./context.ts";

export interface Answer {
  readonly value?: Data;
  readonly retcode?: number;
  readonly status?: Reply["status"];
}

export class MemoryKeeper implements Keeper {
  entries = new Map<string, Entry>();
  readonly news: News[] = [];
  readonly locks: string[] = [];
  /** The entries as they were after each write: every state that a crash could leave. */
  readonly history: Map<string, Entry>[] = [];

  write(entry: Entry): void {
    this.history.push(new Map(this.entries.set(entry.path, entry)));
  }

  erase(path: string): void {
    this.entries.delete(path);
  }

  tell(_path: string, news: News): void {
    this.news.push(news);
  }

  async flush(): Promise<void> {}

  async lock(name: string): Promise<void> {
    this.locks.push(`+${name}`);
  }

  async unlock(name: string): Promise<void> {
    this.locks.push(`-${name}`);
  }

  /** Forgets what `master runs resume` does. */
  resume(): void {
    for (const path of forgottenOnResume([...this.entries.values()])) this.entries.delete(path);
  }
}

export class MemoryFleet implements Fleet {
  /** Each job as it started on a minion. A job that is attached to again starts nothing. */
  readonly sent: { minion: string; call: Call; options: RunOptions }[] = [];
  readonly bus: BusEvent[] = [];
  readonly presences = new Map<string, Omit<Presence, "minion">>();
  readonly jobs = new Map<string, Promise<Reply[]>>();
  answer: (minion: string, call: Call) => Answer | Promise<Answer> = () => ({ value: true });
  onMaster: (call: Call) => Answer = () => ({ value: true });
  #lastJid = 1000;

  constructor(readonly minions: string[]) {}

  resolve: Fleet["resolve"] = async (target) => {
    const matches = compileTarget(target, { nodegroups: new Map() });
    return this.minions.filter((id) => matches({ id }));
  };

  newJid = async (): Promise<string> => String(++this.#lastJid);

  async run(minions: readonly string[], call: Call, options: RunOptions = {}): Promise<Reply[]> {
    const jid = options.jid ?? (await this.newJid());
    const reply = async (minion: string): Promise<Reply> => {
      this.sent.push({ minion, call, options });
      const { value, retcode = 0, status = retcode ? "failed" : "succeeded" } = await this.answer(minion, call);
      return { minion, jid, value: toValue(value), retcode, status };
    };
    const job = this.jobs.get(jid) ?? Promise.all(minions.map(reply));
    this.jobs.set(jid, job);
    return job;
  }

  runner = async (call: Call): Promise<Outcome> => {
    const { value, retcode = 0 } = this.onMaster(call);
    return { value: toValue(value), retcode };
  };

  wheel = this.runner;

  repeatable = async (): Promise<boolean> => false;

  /** It never waits: what is not on the bus already is too late. */
  events: Fleet["events"] = async ({ tag, after = 0 }) =>
    this.bus.filter((event) => event.cursor > after && fnmatch(event.tag, tag));

  presence: Fleet["presence"] = async (minions) =>
    minions.map((minion) => ({ minion, connected: true, ...this.presences.get(minion) }));

  fire(tag: string, data: Data): void {
    this.bus.push({ cursor: this.bus.length + 1, tag, data: toValue(data) });
  }

  /** Each started job as "MINION FUNCTION ARGUMENTS". */
  get log(): string[] {
    return this.sent.map(({ minion, call }) => [minion, call.function, ...call.args].join(" "));
  }
}

export interface StepResult {
  readonly result: boolean | null;
  readonly comment: string;
  readonly changes: Record<string, unknown>;
}

/** A master with these SLS files. Call it inside a test. */
export class MemoryMaster {
  readonly keeper = new MemoryKeeper();
  readonly fleet: MemoryFleet;
  readonly context: TestContext;
  job = new RunningJob();

  constructor(files: Record<string, string>, minions = ["web1", "web2", "web3"]) {
    this.fleet = new MemoryFleet(minions);
    this.context = testContext({ files });
  }

  /** Runs plan.sls from the journal as it stands, and gives each result by its id. */
  async run(kwargs: Keywords = {}): Promise<Record<string, StepResult>> {
    const journal = new Replay([...this.keeper.entries.values()], this.keeper).at();
    const context = { ...this.context, fleet: this.fleet, journal, job: this.job };
    const { value } = await invoke(context, "state.orchestrate", ["plan"], kwargs);
    const results = (toPlain(value) as unknown as { data: { node1: Record<string, StepResult> } }).data.node1;
    if (Array.isArray(results)) throw new Error(results.join("\n"));
    return Object.fromEntries(Object.entries(results).map(([tag, result]) => [tag.split("_|-")[1], result]));
  }

  resume(): Promise<Record<string, StepResult>> {
    this.keeper.resume();
    this.job = new RunningJob();
    return this.run();
  }
}
