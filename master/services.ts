// What runners, control methods and runs are given. All of it lives in the daemon, which must never render or block.

import type { Config } from "../shared/config/config.ts";
import type { FileClient } from "../shared/files/client.ts";
import type { ArgTable } from "../shared/functions/args.ts";
import type { Outcome } from "../shared/functions/call.ts";
import type { PillarRequest } from "../shared/functions/context.ts";
import type { Call } from "../shared/functions/fleet.ts";
import type { FunctionDefinition } from "../shared/functions/function.ts";
import type { Catalogue } from "../shared/functions/registry.ts";
import type { Logger } from "../shared/host/log.ts";
import type { Dict, Value } from "../shared/values/value.ts";
import type { Bus } from "./bus/bus.ts";
import type { EventRates } from "./bus/event-rates.ts";
import type { Cluster } from "./cluster/cluster.ts";
import type { MasterIdentity } from "./gateway/certificate.ts";
import type { Jobs } from "./jobs/jobs.ts";
import type { Keys, Minions } from "./keys/keys.ts";
import type { Tokens } from "./keys/tokens.ts";
import type { Store } from "./store/store.ts";
import type { TaskOptions, Workers } from "./worker/task.ts";

export interface Caller {
  readonly user: string;
  /** From `jobs.newJid`; by default a new one. */
  readonly jid?: string;
  /** Aborted when the caller has gone. */
  readonly signal?: AbortSignal;
  /** Hands the caller something to show at once, such as an event or a step. */
  progress?(item: unknown): Promise<void>;
  /** Takes the place of the master's own services, for a user who may not see everything. */
  readonly view?: View;
}

export type View = Partial<Master> & { showsOption?(name: Value): boolean };

export interface Master {
  /** `config.id` is the option `id`, else HOST_master. */
  readonly config: Config;
  readonly log: Logger;
  readonly identity: Pick<MasterIdentity, "fingerprint" | "rotate">;
  /** Aborted when the daemon is stopping. */
  readonly stopping: AbortSignal;
  readonly store: Store;
  /** Only on a store that masters share. */
  readonly cluster?: Cluster;
  readonly bus: Bus;
  readonly eventRates: EventRates;
  readonly keys: Keys;
  readonly tokens: Tokens;
  readonly minions: Minions;
  readonly jobs: Jobs;
  /** What minions are served. */
  readonly files: FileClient;
  readonly workers: Workers;
  readonly runners: Catalogue<RunnerDefinition>;
  readonly wheels: Catalogue<RunnerDefinition>;
  /** Each runs a function as a recorded job. What the function throws is thrown. */
  runner(call: Call, caller: Caller): Promise<Outcome>;
  wheel(call: Call, caller: Caller): Promise<Outcome>;
  /** Runs an execution function on the master itself, in a worker. */
  execute(call: Call, caller: Caller): Promise<Outcome>;
  /** Compiles a pillar in a worker, with the id's labels, and caches nothing. Render errors are under `_errors`. */
  compilePillar(
    minion: { readonly id: string; readonly grains: Dict },
    request?: PillarRequest,
    options?: TaskOptions,
  ): Promise<Dict>;
}

/** `call` is the runner's own, as it was made. */
export type RunnerContext = Master & View & Required<Omit<Caller, "view">> & { readonly call: Call };
export type RunnerDefinition<Table extends ArgTable = ArgTable> = FunctionDefinition<Table, RunnerContext>;

/** Exported as `up` from `manage.runners.ts`, it is the runner `manage.up`; from a `.wheels.ts` file, a wheel function. */
export const defineRunner = <const Table extends ArgTable>(
  definition: RunnerDefinition<Table>,
): RunnerDefinition<Table> => definition;

export type AskDefinition<Table extends ArgTable = ArgTable> = FunctionDefinition<Table, Master & { minion: string }>;

/** Exported as `get` from `mine.asks.ts`, it is what any accepted minion reaches with `upstream.ask("mine.get", {...})`. */
export const defineAsk = <const Table extends ArgTable>(definition: AskDefinition<Table>): AskDefinition<Table> =>
  definition;

/** Something that is made once in a daemon, such as the service of a later row. */
export function perMaster<T>(make: (master: Master) => T): (master: Master) => T {
  const made = new WeakMap<Store, T>();
  return (master) => {
    if (!made.has(master.store)) made.set(master.store, make(master));
    return made.get(master.store) as T;
  };
}
