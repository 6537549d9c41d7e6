// Every job from the moment it arrives until the master has its result.

import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../shared/config/config.ts";
import { mayBeCustom } from "../../shared/custom/sources.ts";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { FunctionDefinition } from "../../shared/functions/function.ts";
import type { Logger } from "../../shared/host/log.ts";
import { poll } from "../../shared/host/poll.ts";
import { encodedOnce, Packed } from "../../shared/protocol/codec.ts";
import type { JobMessage, ResultMessage } from "../../shared/protocol/messages.ts";
import type { Dispatch } from "../../shared/protocol/peer.ts";
import { type Lease, WorkerPool } from "../../shared/protocol/worker-pool.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { builtInsOf } from "../context.ts";
import { attempt } from "../grains/system.ts";
import { RunningJob } from "../job.ts";
import { jobOptions, linkOptions } from "../minion.options.ts";
import { hasReturners } from "../returns.ts";
import {
  findRunning,
  forgetRunning,
  killWithDescendants,
  noteRunning,
  STOP_SIGNAL,
  sendSignal,
  shownCall,
} from "../running.ts";
import { cacheResult } from "./job-cache.ts";
import { Ledger, loadResult, saveResult } from "./ledger.ts";
import type { WorkerResult } from "./local.ts";
import { remoteContext, type Uplink } from "./remote.ts";
import { blackoutRefusal, lostResult, notStarted, runJob } from "./run-job.ts";
import { StateLine } from "./state-line.ts";

export interface JobHost {
  readonly config: Config;
  readonly log: Logger;
  readonly uplink: Uplink;
  /** Answers the workers. */
  readonly dispatch: Dispatch;
  /** New grains are a new mapping. */
  inForce(): { grains: Dict; pillar: Dict; environment: Dict };
  /** Returns once the master has it, however long that takes. To read its value, use `unpacked`. */
  send(result: ResultMessage): Promise<unknown>;
}

interface Entry {
  readonly jid: string;
  /** Absent for a job that an earlier daemon started. */
  readonly message?: JobMessage;
  logged?: Promise<void>;
  lease?: Lease;
  isAdopted?: boolean;
  isCancelled?: boolean;
  delivered?: Promise<void>;
  onDelivery?(): void;
}

/** What the daemon knows of a function. It never loads a custom one. */
type Known = Pick<FunctionDefinition, "args" | "effect" | "inline">;

const ADOPTED_POLL_MS = 100;
/** A job that has not ended this long after a forced cancel is stuck in a loop, and is killed. */
const KILL_AFTER_MS = 5000;
/** So long may word that a repeatable job has started wait for its result, to wake the master once for both. */
const QUICK_JOB_MS = 20;
const DRAIN_LIMIT_MS = 3000;
const REMEMBERED_JOBS = 1000;

function quickEnd(entry: Entry): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, QUICK_JOB_MS);
    entry.onDelivery = () => {
      clearTimeout(timer);
      resolve();
    };
  });
}

export class Jobs {
  readonly #ledger: Ledger;
  readonly #pool: WorkerPool;
  readonly #line = new StateLine();
  readonly #entries = new Map<string, Entry>();
  /** The latest jobs that are over, against a duplicate that was still on its way. */
  readonly #over = new Set<string>();
  #state: "open" | "draining" | "closed" = "open";

  constructor(private readonly host: JobHost) {
    const { process_count_max: most, worker_memory: memoryMiB } = jobOptions.read(host.config);
    const start = { config: { ...host.config, groups: undefined } };
    this.#pool = new WorkerPool({ size: most > 0 ? most : Number.POSITIVE_INFINITY, memoryMiB, start });
    this.#ledger = new Ledger(host.config);
    for (const jid of this.#ledger.open) void this.#adopt(jid);
  }

  /** What `reconcile` tells the master. */
  get account(): { ledger: string; jobs: string[] } {
    return { ledger: this.#ledger.id, jobs: [...this.#entries.keys()] };
  }

  async start(message: JobMessage, isExpired: boolean): Promise<"started" | "expired"> {
    const { jid } = message;
    if (!this.#entries.has(jid) && !this.#over.has(jid)) {
      // With no answer, the master sends it again to the next daemon.
      if (this.#state !== "open") return new Promise(() => {});
      if (isExpired) return "expired";
      const entry: Entry = { jid, message };
      this.#entries.set(jid, entry);
      entry.logged = this.#begin(entry, message);
    }
    await this.#entries.get(jid)?.logged;
    return "started";
  }

  cancel(jid: string, force: boolean): boolean {
    const entry = this.#entries.get(jid);
    if (!entry || entry.delivered) return false;
    entry.isCancelled = true;
    this.#line.leave(jid);
    const pid = (): number | undefined => findRunning(this.host.config, jid)?.pid;
    const orphan = entry.isAdopted && pid();
    if (orphan) sendSignal(orphan, force ? "SIGTERM" : STOP_SIGNAL);
    entry.lease?.notify("cancel", { jid, force });
    const kill = (stuck = pid()): unknown => stuck && killWithDescendants(stuck);
    if (force) setTimeout(kill, KILL_AFTER_MS).unref();
    return true;
  }

  /** For a worker that has saved its result, and has more to do once the master has it. */
  async deliverSaved(jid: string): Promise<void> {
    const entry = this.#entries.get(jid);
    const result = entry && loadResult(this.host.config, jid);
    if (entry && result) await this.#deliver(entry, result);
  }

  /** Takes no more jobs, and gives those in hand a moment to reach a worker, or their results the master. */
  async drain(isLinked: () => boolean): Promise<void> {
    this.#state = "draining";
    const isInHand = (entry: Entry): boolean => (entry.delivered ? isLinked() : !entry.lease && !entry.isAdopted);
    for (let waited = 0; waited < DRAIN_LIMIT_MS && [...this.#entries.values()].some(isInHand); waited += 10)
      await sleep(10);
  }

  /** Takes no more jobs, and waits so long for those that run. Gives those that are not over. */
  async finish(seconds: number): Promise<string[]> {
    this.#state = "draining";
    const running = async (): Promise<string[]> =>
      [...this.#entries.values()].filter((one) => !one.delivered).map(({ jid }) => jid);
    if (seconds > 0 && (await running()).length) this.host.log.warning(`Waiting up to ${seconds} s for running jobs.`);
    return poll(running, (jids) => !jids.length, { seconds, intervalSeconds: ADOPTED_POLL_MS / 1000 });
  }

  /** Running jobs go on, for the next daemon to adopt. */
  close(): void {
    this.#state = "closed";
    this.#pool.close("leave");
    this.#ledger.close();
  }

  async #begin(entry: Entry, message: JobMessage): Promise<void> {
    const { jid, call, user } = message;
    const { config, log, inForce } = this.host;
    log.info(`Job ${jid}: ${call.function}, for ${user}.`);
    try {
      const refusal = blackoutRefusal(call, [inForce().grains, inForce().pillar]);
      if (refusal) return void this.#deliver(entry, { jid, value: refusal, retcode: 1 });
      const builtIn = await builtInsOf(config).functions.find(call.function);
      const definition: Known | undefined = mayBeCustom(config, "modules", call.function, builtIn !== undefined)
        ? { args: builtIn?.args ?? {} }
        : builtIn;
      const onlyReads = !definition || definition.effect === "reads";
      const isLight = linkOptions.read(config).file_client === "remote" && !hasReturners(config, message.extra);
      const isInline = !definition || (definition.inline && isLight);
      if (!onlyReads) this.#ledger.begin(jid, true);
      // What only reads runs on a full disk too, for that is how an operator finds out.
      else if (!isInline) attempt(() => this.#ledger.begin(jid, false));
      if (isInline) return void this.#runHere(entry, message);
      void this.#runInWorker(entry, message, definition);
      if (onlyReads || definition.effect === "idempotent") await quickEnd(entry);
    } catch (error) {
      void this.#deliver(entry, notStarted(jid, error));
    }
  }

  async #runHere(entry: Entry, { jid, call, user, extra }: JobMessage): Promise<void> {
    const { config, log, uplink, inForce } = this.host;
    const job = new RunningJob(jid, user, call.function);
    const context = remoteContext(uplink, {
      config,
      log,
      job,
      ...builtInsOf(config),
      grains: new Map(inForce().grains),
    });
    const result = await runJob(context, job, call, extra);
    if (this.#ledger.open.has(jid)) attempt(() => saveResult(config, result));
    await this.#deliver(entry, result);
    await job.finish(log);
  }

  async #runInWorker(entry: Entry, message: JobMessage, definition: Known): Promise<void> {
    const { config, dispatch, inForce } = this.host;
    const { jid, call, user, extra } = message;
    let lease: Lease | undefined;
    let result: ResultMessage;
    try {
      await this.#line.enter(message);
      lease = await this.#pool.lease(dispatch);
      if (entry.isCancelled) throw new UserError("It was cancelled.");
      const fields = {
        user,
        tgt: config.id,
        tgt_type: "glob",
        ret: extra?.get("ret") ?? "",
        metadata: extra?.get("metadata"),
        schedule: extra?.get("schedule"),
      };
      const { pid } = lease;
      const note = (): void => noteRunning(config, jid, pid, toDict({ ...shownCall(call, definition), ...fields }));
      if (definition.effect === "reads") attempt(note);
      else note();
      entry.lease = lease;
      const { grains, environment } = inForce();
      const request = { jid, user, call, extra, grains: encodedOnce(grains), environment, mayPack: true };
      const { packed, ...answer } = (await lease.request("run", request)) as WorkerResult;
      result = packed ? { ...answer, value: new Packed(packed).asValue() } : answer;
    } catch (error) {
      if (this.#state === "closed") return;
      forgetRunning(config, jid);
      result = entry.lease ? (loadResult(config, jid) ?? lostResult(jid, messageOf(error))) : notStarted(jid, error);
    } finally {
      lease?.release();
      this.#line.leave(jid);
    }
    await this.#deliver(entry, result);
  }

  /** The worker is no child of this daemon, so its end can only be seen by looking. */
  async #adopt(jid: string): Promise<void> {
    const { config } = this.host;
    const entry: Entry = { jid, isAdopted: true };
    this.#entries.set(jid, entry);
    while (this.#state !== "closed" && findRunning(config, jid)) await sleep(ADOPTED_POLL_MS);
    if (this.#state === "closed") return;
    await this.#deliver(
      entry,
      loadResult(config, jid) ?? lostResult(jid, "The minion or its machine stopped while it ran."),
    );
  }

  #deliver(entry: Entry, result: ResultMessage): Promise<void> {
    entry.onDelivery?.();
    entry.delivered ??= this.#send(entry, result).catch((error) => {
      this.host.log.error(`The result of job ${entry.jid} is kept for the next start: ${messageOf(error)}`);
    });
    return entry.delivered;
  }

  async #send({ jid, message }: Entry, result: ResultMessage): Promise<void> {
    const { config, log, send } = this.host;
    if (result.lost) log.warning(`Job ${jid}: ${result.value}`);
    if (jobOptions.read(config).cache_jobs) attempt(() => cacheResult(config, result, message?.call.function));
    await send(result).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      return send({ jid, value: `ERROR: The job ran, but its result could not be sent: ${error.message}`, retcode: 1 });
    });
    this.#entries.delete(jid);
    this.#over.add(jid);
    if (this.#over.size > REMEMBERED_JOBS) this.#over.delete(this.#over.values().next().value ?? "");
    this.#ledger.end(jid);
  }
}
