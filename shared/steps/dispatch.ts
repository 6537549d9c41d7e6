// Sends one call to a set of minions through the journal, so that it starts at most once on each.
import type { Context } from "../functions/context.ts";
import type { Call, Reply, RunOptions } from "../functions/fleet.ts";
import { type Journal, journalOf, LostError } from "../functions/journal.ts";
import { hasSecretAnswer } from "../functions/secrets.ts";
import { causeOf } from "./causes.ts";
import { fleetOf } from "./local-fleet.ts";

export interface Verdict extends Reply {
  /** Why it counts as a failure, if it does. */
  readonly cause?: string;
}

export interface DispatchRequest extends Pick<RunOptions, "target" | "timeoutSeconds" | "returners"> {
  readonly minions: readonly string[];
  readonly call: Call;
  /** At most this many minions work at once. */
  readonly window?: number;
  /** Why a reply is a failure. Default: `causeOf`, which goes by silence and exit status. */
  readonly judge?: (reply: Reply) => string | undefined | Promise<string | undefined>;
  /** Whether, after these verdicts, no further minion is to start. */
  readonly halt?: (verdicts: readonly Verdict[]) => boolean;
  /** Whether the minions that succeeded are left alone when `resume` does the step around this one again. */
  readonly lasting?: boolean;
  /** Whether to keep its counts out of the step list. */
  readonly quiet?: boolean;
}

export interface Dispatched {
  /** In the order of `minions`. */
  readonly verdicts: Verdict[];
  /** Those that never got the job, after a halt or because the run was cancelled. */
  readonly untouched: string[];
}

/** The key of a job for all the minions at once. */
const WHOLE = "job";

class Dispatch {
  readonly #verdicts = new Map<string, Verdict>();
  /** Minions that have the job, each with whether its reply looks good, once that is in. */
  readonly #sent = new Map<string, boolean | undefined>();
  readonly #tally = { running: 0, succeeded: 0, failed: 0 };

  constructor(
    private readonly context: Context,
    private readonly journal: Journal,
    private readonly purpose: string,
    private readonly request: DispatchRequest,
  ) {}

  async run(): Promise<Dispatched> {
    const { minions, window = minions.length, lasting } = this.request;
    const round = this.#recallEarlierRounds();
    const waiting = minions.filter((minion) => !this.#verdicts.has(minion));
    if (window < minions.length) await this.#inWindow(waiting, window);
    else if (waiting.length && this.#mayStart(WHOLE)) await this.#send(WHOLE, waiting);

    const verdicts = minions.flatMap((minion) => this.#verdicts.get(minion) ?? []);
    const good = waiting.flatMap((minion) => this.#verdicts.get(minion) ?? []).filter(({ cause }) => !cause);
    if (lasting && good.length > 0 && good.length < waiting.length) {
      await this.journal.step(`round ${round}`, () => good, { idempotent: true, lasting });
    }
    return { verdicts, untouched: minions.filter((minion) => !this.#verdicts.has(minion)) };
  }

  /** Takes over the successes from before each `resume`, and gives the number of this round. */
  #recallEarlierRounds(): number {
    for (let round = 1; ; round++) {
      const kept = this.journal.recorded<Verdict[]>(`round ${round}`);
      if (!kept) return round;
      for (const verdict of kept) this.#settle(verdict);
    }
  }

  #wasSent(key: string): boolean {
    return this.journal.recorded(key) !== undefined;
  }

  #mayStart(key: string): boolean {
    if (this.#wasSent(key)) return true;
    return !this.context.job.stopping.aborted && !this.request.halt?.([...this.#verdicts.values()]);
  }

  async #inWindow(minions: readonly string[], window: number): Promise<void> {
    const keyOf = (minion: string): string => `job ${minion}`;
    // After a crash, every verdict that could halt the rest is in before another minion starts.
    const resumed = minions.filter((minion) => this.#wasSent(keyOf(minion)));
    await Promise.all(resumed.map((minion) => this.#send(keyOf(minion), [minion])));
    const queue = minions.filter((minion) => !this.#verdicts.has(minion)).values();
    const lane = async (): Promise<void> => {
      for (let next = queue.next(); !next.done && this.#mayStart(keyOf(next.value)); next = queue.next()) {
        await this.#send(keyOf(next.value), [next.value]);
      }
    };
    await Promise.all(Array.from({ length: window }, lane));
  }

  async #send(key: string, minions: readonly string[]): Promise<void> {
    const { call, judge = causeOf, target, timeoutSeconds, returners } = this.request;
    const fleet = fleetOf(this.context);
    const jid = await this.journal.step(key, () => fleet.newJid(), { idempotent: true });
    const { purpose } = this;
    this.journal.tell({ kind: "job", jid, function: call.function, purpose, hasSecretAnswer: hasSecretAnswer(call) });
    for (const minion of minions) this.#mark(minion, undefined);
    this.#tell();
    const onReply = (reply: Reply): void => {
      this.#mark(reply.minion, reply.status === "succeeded");
      this.#tell();
    };
    const judged = async (): Promise<Verdict[]> => {
      const verdicts: Verdict[] = [];
      const once: RunOptions["once"] = (minion, work) => this.#once(minion, jid, work);
      const options = { jid, target, timeoutSeconds, returners, onReply, once, stopping: this.context.job.stopping };
      for (const reply of await fleet.run(minions, call, options)) {
        verdicts.push({ ...reply, cause: await judge(reply) });
      }
      return verdicts;
    };
    // A step in batches may last longer than the master keeps its first jobs, so their verdicts are stored here.
    const verdicts = key === WHOLE ? judged() : this.journal.step(`end of ${key}`, judged, { idempotent: true });
    for (const verdict of await verdicts) this.#settle(verdict);
    this.#tell();
  }

  async #once(minion: string, jid: string, work: () => Promise<Reply>): Promise<Reply> {
    const idempotent = (await this.context.functions.find(this.request.call.function))?.effect === "reads";
    return this.journal.step(`host ${minion}`, work, { idempotent }).catch((error: unknown): Reply => {
      if (!(error instanceof LostError)) throw error;
      const value =
        "The master stopped while it was on this host. The job may or may not have had its effect, and was not repeated.";
      return { minion, jid, status: "lost", value, retcode: 1 };
    });
  }

  #settle(verdict: Verdict): void {
    this.#verdicts.set(verdict.minion, verdict);
    this.#mark(verdict.minion, !verdict.cause);
  }

  #mark(minion: string, good: boolean | undefined): void {
    const column = (state?: boolean) => (state === undefined ? "running" : state ? "succeeded" : "failed");
    if (this.#sent.has(minion)) this.#tally[column(this.#sent.get(minion))]--;
    this.#sent.set(minion, good);
    this.#tally[column(good)]++;
  }

  #tell(): void {
    if (this.request.quiet) return;
    this.journal.tell({ kind: "counts", counts: { total: this.request.minions.length, ...this.#tally } });
  }
}

/** Runs a call on minions as the step `key` of the context's journal, and gives a verdict on each. */
export function dispatch(context: Context, key: string, request: DispatchRequest): Promise<Dispatched> {
  const work = (inner: Journal) => new Dispatch({ ...context, journal: inner }, inner, key, request).run();
  return journalOf(context).step(key, work, {
    idempotent: true,
    lasting: request.lasting,
    again: ({ verdicts, untouched }) => untouched.length > 0 || verdicts.some(({ cause }) => cause),
  });
}

/** "web1 (job 2024...): the cause", for a comment. */
export const describeFailure = ({ minion, jid, cause }: Verdict): string => `${minion} (job ${jid}): ${cause}`;
