// What the daemon and the other processes of this minion say to each other: its workers, and `minion call`.
// A worker talks over its pipe, and over the daemon's socket once the daemon that started it is gone.
// After an upgrade that daemon is of a later release, so TO_DAEMON may be added to and never changed.
import * as v from "valibot";
import type { Config } from "../../shared/config/config.ts";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { callSchema, dictSchema, method, valueSchema } from "../../shared/protocol/methods.ts";
import type { JobStatus } from "../../shared/schedule/timed-job.ts";
import { type Dict, isDict, type Value } from "../../shared/values/value.ts";

/** How long a job waits for a master or a daemon that is away. */
export const PATIENCE_MS = 10 * 60_000;

/** The master's methods that are not asked again when a link ends, because that could do them twice. */
export const ONCE_ONLY = ["event", "ask"];

export const TO_DAEMON = {
  /** Passes a request on to the master. */
  master: method<unknown>()({ method: v.string(), params: v.unknown() }),
  /** The pillar in force. */
  pillar: method<Dict>()({}),
  /** With `ifLinked`, these two do not wait for a master that is away. */
  refreshPillar: method<Dict>()({ ifLinked: v.optional(v.boolean()) }),
  refreshGrains: method<Dict>()({ ifLinked: v.optional(v.boolean()) }),
  /** The job's result is saved. Answered once the master has it. */
  deliver: method()({ jid: v.string() }),
  /** An event for the minion's own bus. */
  event: method()({ tag: v.string(), data: valueSchema }),
  /** Answered once changes to the schedule and the beacons are taken in. With `anew`, those of a local pillar too. */
  duties: method()({ anew: v.optional(v.boolean()) }),
  /** With `run`, the job is started first. */
  scheduled: method<JobStatus>()({ name: v.string(), run: v.boolean() }),
  restart: method()({}),
  /** `singleFile` is the daemon's path, if it is one. */
  executable: method<{ pid: number; singleFile?: string }>()({}),
  /** Tries the upgrade that is on record. */
  upgrade: method()({}),
};

export type WorkerResult = ResultMessage & { readonly packed?: Uint8Array };

export const TO_WORKER = {
  start: method()({ config: v.custom<Config>((config) => typeof config === "object") }),
  /** With `mayPack`, a large value comes encoded, in `packed`, for the daemon to pass on unread. */
  run: method<WorkerResult>()({
    jid: v.string(),
    user: v.string(),
    call: callSchema,
    extra: v.optional(dictSchema),
    // They are many, and come from the daemon with every job.
    grains: v.custom<Dict>(isDict),
    environment: dictSchema,
    mayPack: v.optional(v.boolean()),
  }),
  /** The custom grains, given the core ones. */
  grains: method<Dict>()({ core: dictSchema }),
  cancel: method()({ jid: v.string(), force: v.boolean() }),
  /** The pillar of a minion that compiles its own. */
  pillar: method<Dict>()({ grains: dictSchema }),
  /** One look of a beacon, which stays open until `endBeacon`. The grains are sent only when they are new. */
  beacon: method<Value>()({
    name: v.string(),
    written: valueSchema,
    grains: v.optional(dictSchema),
    environment: dictSchema,
  }),
  endBeacon: method()({ name: v.string() }),
  /** Brings a proxy's device's grains up to date. Meanwhile the worker's requests are the master's. */
  survey: method()({ pillar: dictSchema }),
};
