// Work that renders or may block is a task, and runs in a memory-capped child of the daemon.
import type { Config } from "../../shared/config/config.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Fleet } from "../../shared/functions/fleet.ts";
import type { ModuleIndex } from "../../shared/functions/registry.ts";
import type { Lane } from "../../shared/protocol/fair-queue.ts";
import type { Incoming, RequestOptions } from "../../shared/protocol/peer.ts";
import type { Control } from "../control/method.ts";

/** The index of the master's own modules. It names the tasks too, so a task cannot import it. */
export type Modules = Readonly<Record<"runners" | "wheels" | "states", ModuleIndex>>;

/** The master's own execution context, made anew for each task. */
export type TaskContext = WritingContext & {
  readonly fleet: Fleet;
  readonly modules: Modules;
  /** The daemon's control methods. */
  readonly daemon: Control;
  /** Asks the `onAsk` of whoever started this task. */
  ask(question: unknown, options?: RequestOptions): Promise<unknown>;
};

export interface Task<Params = never, Answer = unknown> {
  readonly summary: string;
  run(params: Params, context: TaskContext): Answer | Promise<Answer>;
}

/** Exported as `compile` from a `pillar.tasks.ts` anywhere in master/, it is the task `pillar.compile`. */
export const defineTask = <Params, Answer>(task: Task<Params, Answer>): Task<Params, Answer> & { args: null } => ({
  ...task,
  args: null,
});

type Parts<T> = T extends Task<infer Params, infer Answer> ? [Params, Answer] : never;

export interface TaskOptions {
  /** These two become `context.job`'s. */
  readonly jid?: string;
  readonly user?: string;
  /** Aborts `context.job.signal`. */
  readonly signal?: AbortSignal;
  /** Where it waits while all workers are busy. By default each user has a lane. */
  readonly lane?: Lane;
  onAsk?(question: unknown, incoming: Incoming): unknown;
  /** It mostly waits, and for long, so it shares a worker with others like it, apart from those that render. */
  readonly shared?: boolean;
}

export interface Workers {
  /** `run<typeof compile>("pillar.compile", {...})`, with `import type`. If the worker dies, a `WorkerLostError`. */
  run<T>(name: string, params: Parts<T>[0], options?: TaskOptions): Promise<Parts<T>[1]>;
}

// What passes between the daemon and a worker.

/** The daemon's `release` is not its worker's once the program has been replaced on the disk. 0.1.0 gives none. */
export type Start = Config & { readonly release?: string };

export interface TaskRequest extends Pick<TaskOptions, "jid" | "user"> {
  /** Tells it from the other tasks of its worker. */
  readonly number: number;
  readonly name: string;
  readonly params: unknown;
}

export interface Asked {
  readonly number: number;
  readonly question: unknown;
}

/** A worker's other requests are control methods, whose names all have a dot. */
export const ASK = "ask";
