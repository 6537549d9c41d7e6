import { UserError } from "../../shared/errors.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Call, Reply, Target } from "../../shared/functions/fleet.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { Database } from "../store/store.ts";

export class NoSuchJob extends UserError {}

/** Whether the function that a job is listed under is a runner or a wheel function. */
export const ranOnMaster = (name: string): boolean => /^(runner|wheel)\./.test(name);

export interface JobRequest {
  readonly call: Call;
  readonly target: Target;
  /** Send to these alone; `target` is then only recorded. By default it is resolved. */
  readonly minions?: readonly string[];
  readonly user: string;
  /** From `newJid`. If that job exists, this attaches to it and nothing is sent again. */
  readonly jid?: string;
  /** How long a minion has to start the job; by default the option `timeout`. One that runs it is waited for. */
  readonly timeoutSeconds?: number;
  /** Wait the whole `reconnect_grace` for a minion whose link has dropped, as a run should. */
  readonly patient?: boolean;
  /** Salt's further fields of a job, such as `ret`, `ret_config`, `ret_kwargs` and `metadata`. */
  readonly extra?: Dict;
  /** More work for the write that stores the job: both are kept, or neither. It is not called if no job is stored. */
  first?(db: Database): Promise<unknown>;
}

export interface PublishedJob {
  readonly jid: string;
  /** Sorted. If there are none, nothing was stored or sent. */
  readonly minions: readonly string[];
  /** One reply for each minion, in that order. `onReply` hears of each as it comes, and of those that came before. */
  wait(onReply?: (reply: Reply) => void): Promise<Reply[]>;
}

/** A job as listings show it: secrets in `call` are masked. A runner's function is `runner.NAME`. */
export interface JobSummary {
  readonly jid: string;
  readonly call: Call;
  readonly target: Target;
  readonly user: string;
  /** In ms since the epoch. */
  readonly started: number;
  readonly extra?: Dict;
}

export interface JobRecord extends JobSummary {
  readonly minions: readonly string[];
  /** The verdicts so far. */
  readonly replies: readonly Reply[];
  /** Answers that came after their minion's verdict, which they do not change. */
  readonly late: readonly Reply[];
}

export interface ActiveJob extends JobSummary {
  /** The minions that have started it and not finished. */
  readonly running: readonly string[];
  readonly returned: readonly string[];
}

export type Noted = { readonly minions: readonly string[] } | { readonly reply: Reply };

export interface Jobs {
  /** Twenty digits, as Salt's are. It is never given twice. */
  newJid(): string;
  /** Returns once the job is stored. It goes on whether or not anyone waits. */
  publish(request: JobRequest): Promise<PublishedJob>;
  /** Starts it nowhere else and asks its minions to start nothing new, or with `force` to kill it. Gives who was asked. */
  cancel(jid: string, options?: { readonly force?: boolean }): Promise<string[]>;
  find(jid: string): Promise<JobRecord | undefined>;
  /** Oldest first. With `limit`, the newest so many; with `jids`, only those. */
  list(options?: { readonly limit?: number; readonly jids?: readonly string[] }): Promise<JobSummary[]>;
  active(): Promise<ActiveJob[]>;
  /** Lists a job that is carried over SSH, or that a minion ran by itself: who gets it, or a reply. It sends nothing. */
  note(job: JobRequest & { readonly jid: string }, news: Noted): Promise<void>;
  /** Keeps work done on the master (a runner or a run) as a job, with its `salt/run/JID/new` and `ret` events. */
  record(
    kind: "runner" | "wheel",
    /** `continued` is work that an earlier life of the master began, and announced. */
    job: { jid: string; call: Call; user: string; continued?: boolean },
    work: () => Promise<Outcome>,
  ): Promise<Outcome>;
}
