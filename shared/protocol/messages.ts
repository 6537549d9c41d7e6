// All that a minion and its master say to each other.
//
//   1. The minion opens a link (`dial` in dial.ts) and asks `hello`. If its key is pending it keeps the link open,
//      and is told `accepted` when it is. The master closes a link that has waited long; the minion dials again.
//   2. Once accepted it may ask anything in TO_MASTER. `minion call` stops here, and gets no jobs.
//   3. A daemon asks `introduce`, puts the pillar in force, and asks `reconcile`. From then on it is sent jobs.
//   4. It logs a job's id before it answers `job` with "started". It keeps the id and the result until `result` is
//      answered, and asks `result` again after every `reconcile` until then.
import * as v from "valibot";
import type { Listing, ServedFile } from "../files/client.ts";
import type { Dict, Value } from "../values/value.ts";
import {
  bytesSchema,
  callSchema,
  countSchema,
  dictSchema,
  listSchema,
  method,
  type ParamsOf,
  valueSchema,
} from "./methods.ts";

/**
 * Raised when a master must treat newer minions differently. A master serves every version up to its own:
 * test/compatibility/ holds it to a recording of each.
 */
export const PROTOCOL_VERSION = 1;
export const MINION_PATH = "/saltern/minion";
/** Where the holder of a join token gets the minion's executable. */
export const DOWNLOAD_PATH = "/saltern/download";
export const HEARTBEAT_MS = 10_000;
/** Slower, because the job runs in the process that beats. ssh's own probes notice a dead link sooner. */
export const SSH_HEARTBEAT_MS = 60_000;
/** The most that `file.read` gives at once. */
export const CHUNK_BYTES = 512 * 1024;

/** An id goes into tags, logs and terminals: no slash, comma, glob sign, control sign, or blank at either end. */
export const isMinionId = (id: string): boolean => /^(?![.\s])[^\p{C}/\\,*?[\]]{1,255}(?<!\s)$/u.test(id);

const word = v.pipe(v.string(), v.maxLength(255));
const filePath = v.pipe(v.string(), v.maxLength(4096));
const sized = (length: number): v.GenericSchema<Uint8Array> =>
  v.pipe(
    bytesSchema,
    v.check((bytes) => bytes.length === length),
  );

export type KeyStatus = "accepted" | "pending" | "rejected" | "denied";

/** Why a join token accepted no key. A revoked one is unknown. */
export type TokenFault = "unknown" | "expired" | "used up" | "other id" | "id taken";

export interface Welcome {
  readonly status: KeyStatus;
  readonly tokenFault?: TokenFault;
  /** The master holds the `next` key, and no longer the other. */
  readonly hasRotated?: boolean;
  /** The master's version of Saltern, which only an accepted minion is told. */
  readonly release?: string;
}

export interface Standing {
  /** Absent if the master has no key for the id. */
  readonly status?: KeyStatus;
  readonly tokenFault?: TokenFault;
  /** Whether the daemon of this accepted key has a link. */
  readonly isConnected: boolean;
  /** The master's PROTOCOL_VERSION, and its clock in ms since the epoch. */
  readonly version: number;
  readonly time: number;
}

const provedKey = {
  /** Ed25519, raw. */
  publicKey: sized(32),
  /** The signature of `proofText` (identity.ts). */
  proof: sized(64),
};

const greeting = {
  version: countSchema,
  id: word,
  ...provedKey,
  /** The key that is to replace the other. It is offered until a master has said that it holds it. */
  next: v.optional(v.object(provedKey)),
  token: v.optional(word),
};

/** What anyone may ask, once for each link. */
export const GREETING = {
  /** Both ends beat every `heartbeatMs` from the answer on. */
  hello: method<Welcome & { heartbeatMs?: number }>()(greeting),
  /** Changes nothing, and ends the link. It is answered whatever the version. */
  inquire: method<Standing>()(greeting),
};

export type Greeting = ParamsOf<typeof GREETING.hello>;

/** What the master does once for each start of a minion's daemon, beside firing `salt/minion/ID/start`. */
const startSchema = v.object({
  legacyEvent: v.boolean(),
  /** The names of those that the start events carry. */
  grains: listSchema(word),
  /** To be sent to the minion as a job. */
  states: v.optional(callSchema),
  /** A master has done all this already. One that was restored from a backup would not know. */
  isDone: v.optional(v.boolean()),
});

export type StartWishes = v.InferOutput<typeof startSchema>;

/** What an accepted minion may ask. No method names a minion: that comes from the link. */
export const TO_MASTER = {
  /** Gives a fresh pillar, unless the master knows this process and has its pillar cached. */
  introduce: method<{ pillar?: Dict }>()({
    /** Random, and new each time the daemon starts. */
    process: word,
    /** The kernel's boot id. */
    boot: v.optional(word),
    grains: dictSchema,
    start: v.optional(startSchema),
  }),
  reconcile: method()({
    /** Random, and kept with the job log. A new one tells the master that the log of started jobs is gone. */
    ledger: word,
    /** Every job that is running, or whose result the master has not acknowledged. */
    jobs: listSchema(word),
  }),
  /** Answered once the result is stored, or known to be of no use. Either way the minion forgets the job. */
  result: method()({
    jid: word,
    value: valueSchema,
    retcode: v.pipe(v.number(), v.integer(), v.minValue(-(2 ** 31)), v.maxValue(2 ** 31 - 1)),
    output: v.optional(word),
    /** It was cut off where it ran, and `value` says what is known. */
    lost: v.optional(v.boolean()),
  }),
  labels: method<ReadonlyMap<string, string>>()({}),
  /** Answered once the master's cache has them. */
  grains: method()({ grains: dictSchema }),
  pillar: method<Dict>()({
    saltenv: v.optional(word),
    pillarenv: v.optional(word),
    override: v.optional(dictSchema),
    /** The cached ones, unless given. */
    grains: v.optional(dictSchema),
    /** It is to be the minion's pillar in force, so the master caches it for targets. */
    inForce: v.optional(v.boolean()),
  }),
  "file.environments": method<string[]>()({}),
  "file.list": method<Listing>()({ saltenv: word, folder: v.optional(filePath) }),
  "file.stat": method<ServedFile | undefined>()({ path: filePath, saltenv: word }),
  /** Up to CHUNK_BYTES from `offset`. `size` is the whole file's; `stamp` changes when the file does. */
  "file.read": method<{ bytes: Uint8Array; size: number; stamp: string } | undefined>()({
    path: filePath,
    saltenv: word,
    offset: countSchema,
  }),
  /** Answered once it is stored. The master wraps the data as Salt does, and stamps the sender. */
  event: method()({
    tag: v.pipe(v.string(), v.minLength(1), v.maxLength(1024)),
    data: valueSchema,
    /** Of the job that fires it. */
    user: v.optional(word),
  }),
  /** `Upstream.ask`: reaches the master's `NAME.asks.ts` files. */
  ask: method<Value>()({ method: word, params: valueSchema }),
  /** The same, for a request that may arrive twice. */
  askRepeatably: method<Value>()({ method: word, params: valueSchema }),
};

/** What a master may ask. */
export const TO_MINION = {
  /** A notice, on a link whose key was pending. */
  accepted: method()({}),
  /** A notice that the master has replaced its key. A minion that misses it learns from the next certificate. */
  rotated: method()({ fingerprint: word, earlier: word }),
  /** "started" also for a job that it has already. "expired" if `peer.remoteNow() > startBy`: it must not start. */
  job: method<"started" | "expired">()({
    jid: word,
    call: callSchema,
    user: v.string(),
    /** On the master's clock. */
    startBy: v.number(),
    /** Salt's further fields of a job, such as `ret`, `ret_config`, `ret_kwargs` and `metadata`. */
    extra: v.optional(dictSchema),
  }),
  /** Start nothing new; with `force`, end what is running too. The job still gives a result. False if none runs. */
  cancel: method<boolean>()({ jid: word, force: v.boolean() }),
};

/**
 * What a master may ask of a host that it has logged in to over SSH. There is no greeting, for the roster says who the
 * host is. It is configured, takes one job, asks what that needs of TO_MASTER, gives its `result` and hangs up.
 */
export const TO_HOST = {
  configure: method()({ id: word, options: dictSchema }),
  job: TO_MINION.job,
  cancel: TO_MINION.cancel,
};

export type JobMessage = ParamsOf<typeof TO_MINION.job>;
export type ResultMessage = ParamsOf<typeof TO_MASTER.result>;
