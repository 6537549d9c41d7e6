// All that a function or state is given. A context is a plain object: derive one with `{ ...context, saltenv }`.
import type { Config } from "../config/config.ts";
import type { FileClient } from "../files/client.ts";
import type { Exec } from "../host/exec.ts";
import type { Logger } from "../host/log.ts";
import type * as Python from "../python/entry.ts";
import type { Data, Dict, Value } from "../values/value.ts";
import type { Fleet } from "./fleet.ts";
import type { FunctionDefinition } from "./function.ts";
import type { Journal } from "./journal.ts";
import type { Catalogue } from "./registry.ts";
import type { StateDefinition } from "./state.ts";

export interface PillarRequest {
  readonly saltenv?: string;
  readonly pillarenv?: string;
  /** The user's `pillar={...}`: templates see it, and it is merged over the result. */
  readonly override?: Dict;
}

export interface PillarSource {
  /** The pillar in force: as last refreshed, or as the state run compiled it. Render errors are under `_errors`. */
  current(): Promise<Dict>;
  /** Compiles it anew, and leaves the one in force alone. */
  compile(request?: PillarRequest): Promise<Dict>;
  /** Compiles it anew and puts it in force, in the daemon and in the master's cache too. */
  refresh(): Promise<Dict>;
}

/** The line to the master. It reaches the closed table of methods that an accepted minion may call. */
export interface Upstream {
  /** It fails if the link ends before the answer, unless it is `repeatable`: then it is asked again on the next link. */
  ask(method: string, params: Data, options?: { readonly repeatable?: boolean }): Promise<Value>;
}

export interface Job {
  readonly jid: string;
  /** Who asked for it. */
  readonly user: string;
  /** The function that was asked for. The `cmd` functions use a shell by default only when they are it. */
  readonly function?: string;
  /** Aborted when the job is to start nothing new. */
  readonly stopping: AbortSignal;
  /** Aborted when what it is doing is to be ended too. */
  readonly signal: AbortSignal;
  /** Queues work for after the result is safe, such as a reboot. */
  afterwards(work: () => Promise<void>): void;
}

export interface Context {
  readonly config: Config;
  readonly grains: Dict;
  /** What the master says of this minion now. Absent when masterless, and for the master itself. */
  labels?(): Promise<ReadonlyMap<string, string>>;
  readonly pillar: PillarSource;
  /** Set while the master compiles a minion's pillar: that minion has chosen `grains`, and can put anything in `pillar`. */
  readonly holdsClaims?: boolean;
  readonly files: FileClient;
  /** The environment that `salt://` names are looked up in when they name none. */
  readonly saltenv: string;
  readonly functions: Catalogue<FunctionDefinition>;
  readonly states: Catalogue<StateDefinition>;
  readonly exec: Exec;
  readonly log: Logger;
  readonly job: Job;
  /** Lives as long as the job. Use it through `perJob`. */
  readonly memo: Map<symbol, unknown>;
  /** Loads what runs a tree's Python files. */
  python(): Promise<typeof Python>;
  /** Absent when masterless, and on the master. */
  readonly upstream?: Upstream;
  /** Present on the master: the way to minions, runners and the bus. */
  readonly fleet?: Fleet;
  /** Present in an orchestration, scoped to the state at hand. Use it through `journalOf`. */
  readonly journal?: Journal;
}

export interface WritingContext extends Context {
  /** Reads the grains anew into `grains`. When it returns, the daemon and the master's cache have them too. */
  refreshGrains(): Promise<void>;
  /** Fires an event: on the master's bus, where the master stamps the sender, or on the minion's own. */
  fireEvent(tag: string, data: Data, where?: "master" | "local"): Promise<void>;
}

/** Something that is made once in a job and shared by its states, such as the list of installed packages. */
export function perJob<T>(make: (context: Context) => T): { (context: Context): T; forget(context: Context): void } {
  const key = Symbol();
  const get = (context: Context): T => {
    if (!context.memo.has(key)) context.memo.set(key, make(context));
    return context.memo.get(key) as T;
  };
  return Object.assign(get, { forget: (context: Context) => void context.memo.delete(key) });
}
