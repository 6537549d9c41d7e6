// A run is a journal: each effect is a step whose outcome is stored. After a crash the same code runs again from the
// top, finished steps give their stored outcome without running, and so the run finds its place.
import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../errors.ts";

export interface StepOptions<T> {
  /**
   * Whether it may start over when it was cut off: it only reads, is safe to repeat, or has all its effects in inner
   * steps. Any other step that was cut off throws `LostError` in place of running.
   */
  readonly idempotent?: boolean;
  /**
   * Whether `resume` does it again, given its outcome; one that threw always is. With `"whole"`, not even the `lasting`
   * steps in it stand, as for a step that answered a failure and must answer the next one too.
   */
  readonly again?: (outcome: T) => boolean | "whole";
  /** Whether its outcome stands when `resume` does the step around it again. Otherwise it is done again too. */
  readonly lasting?: boolean;
  /** The steps, by `idOf`, that this one prepares. While one of them is still to do, `resume` does this one whole. */
  readonly prepares?: readonly string[];
}

/** How many of a step's minions are in each condition. */
export interface Counts {
  readonly total: number;
  readonly running: number;
  readonly succeeded: number;
  readonly failed: number;
}

/** A step that has yet to start. `needs` are the paths of those that come before it. */
export interface Outlined {
  readonly path: string;
  readonly id: string;
  readonly function: string;
  readonly file?: string;
  readonly line?: number;
  readonly needs: readonly { readonly step: string; readonly requisite: string }[];
}

export type Phase = "drain" | "apply" | "check" | "restore" | "rollback";

export interface NodeStanding {
  readonly minion: string;
  readonly status:
    | ("waiting" | "upgraded" | "current" | "disabled")
    | ("dry run failed" | "not drained" | "rolled back" | "left out");
  readonly cause?: string;
}

/** News that is drawn, not printed. A replay tells it again, and a run of the first release has none. */
export type Detail =
  | { readonly kind: "outline"; readonly steps: readonly Outlined[] }
  /** A job, before it is sent. `purpose` is the key of its dispatch. */
  | {
      readonly kind: "job";
      readonly jid: string;
      readonly function: string;
      readonly purpose: string;
      readonly hasSecretAnswer: boolean;
    }
  /** The nodes of a rollout whose standing has changed. */
  | { readonly kind: "nodes"; readonly nodes: readonly NodeStanding[] }
  | {
      readonly kind: "phase";
      readonly minion: string;
      readonly number: number;
      readonly phase: Phase;
      readonly end?: "passed" | "failed";
    };

/** What those who watch a run are told. It belongs to the innermost state around the journal that tells it. */
export type News =
  | { readonly kind: "started"; readonly id: string; readonly function: string; readonly isPrediction?: boolean }
  | {
      readonly kind: "ended";
      readonly id: string;
      readonly function: string;
      readonly result: boolean | null;
      readonly changed: boolean;
      readonly comment: string;
    }
  | { readonly kind: "counts"; readonly counts: Counts }
  /** A free line, such as "web1: draining". */
  | { readonly kind: "line"; readonly text: string }
  | Detail;

export interface Journal {
  /**
   * Runs `work` once in the life of a run. An outcome is values, arrays and plain objects, and comes back in the same
   * shape; an error comes back as a `UserError`. A key that is used again in a scope is a new step, matched by order.
   */
  step<T>(key: string, work: (inner: Journal) => T | Promise<T>, options?: StepOptions<T>): Promise<T>;
  /** The same journal, with keys of its own. Work that runs side by side needs a scope each. */
  scope(key: string): Journal;
  /** What the first step of that key is called in the whole run. */
  idOf(key: string): string;
  /** The stored outcome of the first step of that key, if it has finished. */
  recorded<T>(key: string): T | undefined;
  /** The time, in epoch milliseconds, that lay `seconds` ahead when the run first came here. */
  deadline(key: string, seconds: number): Promise<number>;
  /** Waits until such a deadline, or until `signal` aborts. It never throws for the signal. */
  sleep(key: string, seconds: number, signal?: AbortSignal): Promise<void>;
  /** Queues for a lock and holds it during `work`. What runs in `inner` holds it already. */
  locked<T>(name: string, work: (inner: Journal) => Promise<T>): Promise<T>;
  /** Marks something, such as an event, as used by this scope. False if another scope of the run has used it. */
  claim(name: string): boolean;
  unclaim(name: string): void;
  tell(news: News): void;
}

/** A step that is not idempotent was cut off, so nobody knows how far it got. */
export class LostError extends UserError {
  constructor() {
    super(
      "Lost: the master stopped while this was running on it, so it may have had its effect, or some. " +
        "It was not repeated. Check, then run `master runs resume` to do it again.",
    );
  }
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Waits until a time in epoch milliseconds, or until `signal` aborts. Setting the clock meanwhile changes nothing. */
export async function sleepUntil(time: number, signal?: AbortSignal): Promise<void> {
  const end = time - Date.now() + performance.now();
  while (performance.now() < end && !signal?.aborted) {
    await delay(Math.min(end - performance.now(), LONGEST_TIMER_MS), undefined, { signal }).catch(() => {});
  }
}

/** The journal of work that nobody resumes or watches, such as a highstate. It stores nothing. */
export const noJournal: Journal = {
  step: async (_key, work) => work(noJournal),
  scope: () => noJournal,
  idOf: (key) => key,
  recorded: () => undefined,
  deadline: async (_key, seconds) => Date.now() + seconds * 1000,
  sleep: (_key, seconds, signal) => sleepUntil(Date.now() + seconds * 1000, signal),
  locked: (_name, work) => work(noJournal),
  claim: () => true,
  unclaim: () => {},
  tell: () => {},
};

/**
 * The journal of a context. The engine runs each state as a step below `scope(state.tag)`, `lasting`, and hands it that
 * step's inner journal as `context.journal`.
 */
export const journalOf = (context: { readonly journal?: Journal }): Journal => context.journal ?? noJournal;
