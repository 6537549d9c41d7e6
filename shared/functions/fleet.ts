// What orchestration steps need of a master. A masterless minion offers the same, as a fleet of one.
import type { Dict, Value } from "../values/value.ts";
import type { Outcome } from "./call.ts";

export interface Target {
  readonly expression: Value;
  /** Salt's `tgt_type`. */
  readonly type: string;
  /** Between the keys of a grain or pillar target. Default `:`. */
  readonly delimiter?: string;
  /** It names hosts of the roster, which are reached over SSH, and not minions. */
  readonly ssh?: boolean;
}

export interface Call {
  readonly function: string;
  readonly args: readonly Value[];
  readonly kwargs: Dict;
}

/** How a job ended on one minion. Only the first two carry an answer; in the others `value` says what is known. */
export interface Reply extends Outcome {
  readonly minion: string;
  readonly jid: string;
  readonly status: "succeeded" | "failed" | "unreachable" | "timed out" | "lost";
}

/** Salt's `ret`, `ret_config` and `ret_kwargs`. */
export interface Returners {
  readonly names: readonly string[];
  readonly config?: string;
  readonly kwargs?: Dict;
}

export interface RunOptions {
  /** From `newJid`. Running a jid again attaches to that job, and starts nothing twice. */
  readonly jid?: string;
  /** What the minions were chosen by, for the job's listing. With `ssh`, they are hosts of the roster. */
  readonly target?: Target;
  /** How long a minion that is away is waited for. One that is working on the job is always waited for. */
  readonly timeoutSeconds?: number;
  readonly returners?: Returners;
  /** When the minions are to start no further state. By default, when the run is cancelled. */
  readonly stopping?: AbortSignal;
  /** Goes around the work on each host over SSH. Such a host keeps no log of jobs, so the caller must. */
  readonly once?: (minion: string, work: () => Promise<Reply>) => Promise<Reply>;
  /** Told of each reply as it comes. */
  readonly onReply?: (reply: Reply) => void;
}

export interface BusEvent {
  /** Its place on the bus. */
  readonly cursor: number;
  readonly tag: string;
  readonly data: Value;
}

export interface EventQuery {
  /** A glob. */
  readonly tag: string;
  /** The start of the run, unless given. */
  readonly after?: number;
  /** When to give up and answer with none, in epoch milliseconds. A cancelled run gives up at once. */
  readonly until: number;
}

/** One boot of a machine, or one start of its minion. */
export interface Life {
  readonly id: string;
  /** Whether it replaced an earlier one after the run began. */
  readonly fresh: boolean;
}

export interface Presence {
  readonly minion: string;
  readonly connected: boolean;
  readonly boot?: Life;
  readonly process?: Life;
}

/** A machine that is about to be made. `origin` names who makes it: only that maker may delete its key again. */
export interface Newcomer {
  readonly id: string;
  readonly origin: string;
  readonly ttlSeconds: number;
  readonly labels: Map<string, string>;
  /** Whether it is certain that no earlier machine of this id still exists. */
  readonly isFresh: boolean;
}

export interface Enrolling {
  /** A join token for this id alone, good once. */
  invite(newcomer: Newcomer): Promise<{ token: string; fingerprint: string }>;
  /** Ends a machine's tokens and deletes its key. True if it had one. With an `origin`, only a key of that origin. */
  dismiss(id: string, origin?: string): Promise<boolean>;
  /** Whether it has a key that `invite` led to. */
  knows(id: string, origin: string): Promise<boolean>;
}

export interface Fleet {
  /** Absent when masterless. */
  readonly enrolling?: Enrolling;
  /** The accepted minions that a target names, sorted. */
  resolve(target: Target): Promise<string[]>;
  newJid(): Promise<string>;
  /** Sends a job to these minions alone, and gives one reply for each. The journal is stored before it is sent. */
  run(minions: readonly string[], call: Call, options?: RunOptions): Promise<Reply[]>;
  runner(call: Call): Promise<Outcome>;
  wheel(call: Call): Promise<Outcome>;
  /** Whether a runner or wheel function may be repeated when it was cut off. */
  repeatable(kind: "runner" | "wheel", name: string): Promise<boolean>;
  /** The next events that match, in order. It waits for the first. */
  events(query: EventQuery): Promise<BusEvent[]>;
  presence(minions: readonly string[]): Promise<Presence[]>;
}
