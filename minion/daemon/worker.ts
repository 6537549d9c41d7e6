// A worker runs one job at a time. If its daemon goes away it finishes the job, with the next daemon's help if need be.

import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../shared/config/config.ts";
import { adoptLimits } from "../../shared/config/limits.options.ts";
import { loggerFor } from "../../shared/config/logging.ts";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Logger } from "../../shared/host/log.ts";
import { encodedOnce, Packed } from "../../shared/protocol/codec.ts";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { type Ask, type ParamsOf, serve } from "../../shared/protocol/methods.ts";
import { LinkClosedError, type Peer } from "../../shared/protocol/peer.ts";
import { connectToParent } from "../../shared/protocol/worker-pool.ts";
import { str } from "../../shared/values/repr.ts";
import type { Dict, Value } from "../../shared/values/value.ts";
import type { Lookout } from "../beacons/lookout.ts";
import { collectCustomGrains } from "../context.ts";
import { RunningJob } from "../job.ts";
import { linkOptions } from "../minion.options.ts";
import { optionGroups } from "../options.generated.ts";
import { forgetRunning, STOP_SIGNAL } from "../running.ts";
import { loadResult, saveResult } from "./ledger.ts";
import { ONCE_ONLY, PATIENCE_MS, type TO_DAEMON, TO_WORKER, type WorkerResult } from "./local.ts";
import { remoteContext, type Uplink } from "./remote.ts";
import { blackoutRefusal, lostResult, runJob } from "./run-job.ts";
import { connectToDaemon } from "./socket.ts";

/** How long a job that was told to end has to say how far it got. */
const END_GRACE_MS = 2000;
const FIND_DAEMON_EVERY_MS = 100;
const SAVE_AGAIN_MS = 500;

/** Gives the way to put back what a job can change of its process. */
function rememberProcess(): (changes: Dict) => void {
  const environment = { ...process.env };
  const umask = process.umask(0o022);
  return (changes) => {
    process.chdir("/");
    process.umask(umask);
    // `Object.keys` would ask the system about each name once more, and setting one costs more than reading it.
    for (const name of Object.getOwnPropertyNames(process.env)) if (!(name in environment)) delete process.env[name];
    for (const name in environment) if (process.env[name] !== environment[name]) process.env[name] = environment[name];
    for (const [name, value] of changes) {
      if (value === null) delete process.env[str(name)];
      else process.env[str(name)] = str(value);
    }
  };
}

class Worker {
  readonly #log: Logger;
  readonly #reset = rememberProcess();
  #daemon: Promise<Peer>;
  #job?: RunningJob;
  #lookout?: Promise<Lookout>;
  #beaconGrains: Dict = new Map();

  constructor(
    readonly config: Config,
    private readonly parent: Peer,
  ) {
    this.#log = loggerFor(config);
    this.#daemon = Promise.resolve(parent);
    process.on(STOP_SIGNAL, () => this.#job?.stop());
    process.on("SIGTERM", () => (this.#job ? this.#end(this.#job) : process.exit(0)));
  }

  get isBusy(): boolean {
    return this.#job !== undefined;
  }

  customGrains(core: Dict): Promise<Dict> {
    return collectCustomGrains({ config: this.config, log: this.#log }, core);
  }

  cancel(jid: string, force: boolean): void {
    if (this.#job?.jid !== jid) return;
    if (force) this.#end(this.#job);
    else this.#job.stop();
  }

  async run(request: ParamsOf<typeof TO_WORKER.run>): Promise<WorkerResult> {
    const job = new RunningJob(request.jid, request.user, request.call.function);
    this.#job = job;
    try {
      this.#reset(request.environment);
      const result = await this.#perform(job, request);
      const value = encodedOnce(result.value);
      await this.#keep({ ...result, value }, job.hasWorkAfterwards);
      if (job.hasWorkAfterwards) {
        // Scheduled jobs go on while the master is away, and each would hold a worker until it is back.
        if (!request.extra?.has("schedule"))
          await this.#ask("deliver", { jid: job.jid }).catch((error) => this.#log.warning(messageOf(error)));
        await job.finish(this.#log);
      }
      return request.mayPack && value instanceof Packed ? { ...result, value: null, packed: value.bytes } : result;
    } finally {
      this.#job = undefined;
      if (!this.parent.isOpen) setImmediate(() => process.exit(0));
    }
  }

  pillar(grains: Dict): Promise<Dict> {
    return this.#contextOf(new RunningJob(), grains).pillar.current();
  }

  async look({ name, written, grains, environment }: ParamsOf<typeof TO_WORKER.beacon>): Promise<Value> {
    this.#reset(environment);
    this.#beaconGrains = grains ?? this.#beaconGrains;
    this.#lookout ??= import("../beacons/lookout.ts").then((loaded) => new loaded.Lookout());
    return (await this.#lookout).look(name, written, this.#contextOf(new RunningJob(), this.#beaconGrains));
  }

  async endBeacon(name: string): Promise<void> {
    (await this.#lookout)?.end(name);
  }

  #contextOf(job: RunningJob, grains: Dict): WritingContext {
    const uplink: Uplink = {
      ask: (method, params) => this.#ask("master", { method, params }) as never,
      pillar: () => this.#ask("pillar", {}),
      refreshPillar: () => this.#ask("refreshPillar", {}),
      refreshGrains: () => this.#ask("refreshGrains", {}),
      fireLocally: (tag, data) => this.#ask("event", { tag, data }),
    };
    return remoteContext(uplink, { config: this.config, log: this.#log, job, grains });
  }

  async #perform(
    job: RunningJob,
    { jid, call, extra, grains }: ParamsOf<typeof TO_WORKER.run>,
  ): Promise<ResultMessage> {
    const context = this.#contextOf(job, grains);
    // The daemon has looked at the master's pillar, but never compiles a local one.
    const isLocal = linkOptions.read(this.config).file_client === "local";
    const refusal = isLocal && blackoutRefusal(call, [await context.pillar.current()]);
    return refusal ? { jid, value: refusal, retcode: 1 } : runJob(context, job, call, extra);
  }

  /** Gives what went wrong, if anything. */
  #save(result: ResultMessage, sync: boolean): unknown {
    try {
      return saveResult(this.config, result, sync);
    } catch (error) {
      return error;
    }
  }

  /**
   * The result is saved before the job stops counting as running, so that a daemon always finds one or the other. With
   * its daemon gone, a worker on a full disk has the only copy, and waits for room.
   */
  async #keep(result: ResultMessage, sync: boolean): Promise<void> {
    let error = this.#save(result, sync);
    if (error) this.#log.error(`The result of job ${result.jid} could not be saved: ${messageOf(error)}`);
    while (codeOf(error) === "ENOSPC" && !this.parent.isOpen) {
      await sleep(SAVE_AGAIN_MS);
      error = this.#save(result, sync);
    }
    forgetRunning(this.config, result.jid);
  }

  #end(job: RunningJob): void {
    job.end();
    setTimeout(() => {
      if (this.#job !== job) return;
      if (!loadResult(this.config, job.jid)) this.#save(lostResult(job.jid, "It was told to end."), false);
      forgetRunning(this.config, job.jid);
      process.exit(0);
    }, END_GRACE_MS);
  }

  readonly #ask = (async (method: string, params: { method?: string }) => {
    for (;;) {
      const known = this.#daemon;
      const peer = await known;
      const wasOpen = peer.isOpen;
      try {
        return await peer.request(method, params);
      } catch (error) {
        if (!(error instanceof LinkClosedError) || (wasOpen && ONCE_ONLY.includes(params.method ?? ""))) throw error;
        if (this.#daemon === known) this.#daemon = this.#findDaemon();
      }
    }
  }) as Ask<typeof TO_DAEMON>;

  async #findDaemon(): Promise<Peer> {
    for (let waited = 0; waited < PATIENCE_MS; waited += FIND_DAEMON_EVERY_MS) {
      await sleep(FIND_DAEMON_EVERY_MS);
      const peer = await connectToDaemon(this.config);
      if (peer) return peer;
    }
    throw new UserError("The minion's daemon stopped while this job ran, and has not come back.");
  }
}

export async function runWorker(): Promise<void> {
  let worker: Worker | undefined;
  const parent = connectToParent({
    dispatch: serve(TO_WORKER, {
      start: ({ config }) => {
        adoptLimits(config);
        worker = new Worker({ ...config, groups: optionGroups }, parent);
      },
      run: (request) => (worker as Worker).run(request),
      grains: ({ core }) => (worker as Worker).customGrains(core),
      cancel: ({ jid, force }) => worker?.cancel(jid, force),
      pillar: ({ grains }) => (worker as Worker).pillar(grains),
      beacon: (request) => (worker as Worker).look(request),
      endBeacon: ({ name }) => worker?.endBeacon(name),
      survey: async ({ pillar }): Promise<void> =>
        (await import("../proxy/worker.ts")).surveyForDaemon((worker as Worker).config, parent, pillar),
    }),
  });
  await parent.closed;
  if (!worker?.isBusy) process.exit(0);
}
