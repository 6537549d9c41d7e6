// One life of the daemon, under one configuration. It only routes and stores: jobs run in workers.

import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../shared/config/config.ts";
import { keepId } from "../../shared/config/identity.ts";
import { UserError } from "../../shared/errors.ts";
import { isSingleFile, ownExecutable } from "../../shared/host/executable.ts";
import type { Logger } from "../../shared/host/log.ts";
import { completeRequest } from "../../shared/pillar/request.ts";
import { unpacked } from "../../shared/protocol/codec.ts";
import type { StartWishes } from "../../shared/protocol/messages.ts";
import { type Handlers, serve } from "../../shared/protocol/methods.ts";
import { brief, failedStates } from "../../shared/steps/causes.ts";
import { type Dict, isDict, toDict, toValue, type Value } from "../../shared/values/value.ts";
import { Duties } from "../duties/duties.ts";
import { coreGrains, reloadGrains, withStaticGrains } from "../grains/load.ts";
import { RunningJob } from "../job.ts";
import { jobOptions, linkOptions } from "../minion.options.ts";
import { bootId } from "../running.ts";
import { reportOutcome } from "../upgrade/outcome.ts";
import { CustomGrains } from "./custom-grains.ts";
import { loadIdentity } from "./identity.ts";
import { Jobs } from "./jobs.ts";
import { type AskMaster, MasterLink } from "./link.ts";
import { TO_DAEMON } from "./local.ts";
import { masterAddresses } from "./masters.ts";
import type { Uplink } from "./remote.ts";
import { listenLocally } from "./socket.ts";
import { startWishes } from "./start.ts";

/** How long a stopping daemon waits for the master to hear of the jobs that it leaves. */
const LAST_WORD_MS = 2000;

/** What a daemon needs of the process that it lives in. */
export interface Surroundings {
  give(order: "restart" | "upgrade"): void;
  /** It holds the socket, so it is the only daemon here. */
  claimed(): Promise<void>;
  /** The master has let it in, and sends no job until this returns. */
  introduced(): Promise<void>;
}

export class Daemon {
  readonly #link: MasterLink;
  readonly #ask: AskMaster = (method, params) => this.#link.request(method, params) as never;
  /** What `environ.setenv` has set for later jobs. None removes a variable. */
  readonly #environment: Dict = new Map();
  #wishes: StartWishes;
  readonly #customGrains: CustomGrains;
  /** The core grains at the start. Absent when all grains are an earlier daemon's. */
  readonly #core?: Dict;
  #grains: Dict;
  #pillar?: Dict;
  #refreshing: Promise<unknown> = Promise.resolve();
  #knowsDevice = false;
  #jobs?: Jobs;
  #duties?: Duties;
  #closeSocket?: () => void;

  /** Throws if the configuration is unusable, before anything is started. */
  constructor(
    private readonly config: Config,
    private readonly log: Logger,
    private readonly around: Surroundings,
    earlierGrains?: Dict,
  ) {
    masterAddresses(config);
    this.#wishes = startWishes(config);
    if (!earlierGrains) loadIdentity(config);
    if (!earlierGrains) this.#core = coreGrains(config);
    this.#grains = earlierGrains ?? withStaticGrains(config, this.#core ?? new Map());
    this.#customGrains = new CustomGrains(config, log);
    this.#link = new MasterLink(config, log);
  }

  /** A daemon like this one, which depends on nothing that may have changed on the disk. */
  again(): Daemon {
    return new Daemon(this.config, this.log, this.around, this.#grains);
  }

  /** `life` tells the master a new start from a new link. */
  async start(life: string, isReload = false): Promise<void> {
    const { config, log } = this;
    const isAlone = config.written.get("master_type") === "disable";
    if (this.#core) this.#grains = withStaticGrains(config, this.#core, await this.#customGrains.collect(this.#core));
    const dispatch = serve(TO_DAEMON, this.#handlers());
    this.#closeSocket = await listenLocally(config, { dispatch });
    keepId(config);
    await this.around.claimed();
    const duties: Duties = new Duties({
      ...{ config, log, dispatch, jobs: () => jobs },
      inForce: () => ({ grains: this.#grains, pillar: this.#pillar, environment: this.#environment }),
      tell: isAlone ? undefined : (method, params, isRepeatable) => this.#tell(method, toValue(params), isRepeatable),
    });
    const jobs = new Jobs({
      config,
      log,
      dispatch,
      uplink: this.#uplink(),
      inForce: () => ({ grains: this.#grains, pillar: this.#pillar ?? new Map(), environment: this.#environment }),
      send: async (result) => {
        if (await duties.report(result)) return;
        if (!isAlone) await this.#link.deliver("result", result);
        else if (result.retcode) {
          const value = unpacked(result.value);
          log.error(`Job ${result.jid} failed: ${failedStates(value) ?? brief(value)}`);
        }
      },
    });
    [this.#jobs, this.#duties] = [jobs, duties];
    duties.start(isReload);
    if (isAlone) return isReload ? undefined : this.#applyStartupStates(jobs);
    void this.#link.keepUp({
      job: (message, isExpired) => jobs.start(message, isExpired),
      cancel: (jid, force) => jobs.cancel(jid, force),
      settle: async (ask) => {
        await this.#introduce(ask, life);
        if (config.isProxy && !this.#knowsDevice) await this.#meetDevice(ask);
        await this.around.introduced();
        await ask("reconcile", jobs.account);
        this.#wishes = { ...this.#wishes, isDone: true };
        void duties.review();
        await reportOutcome(config, log, ask);
      },
    });
  }

  /** With a master, it is the master that sends them as a job. */
  async #applyStartupStates(jobs: Jobs): Promise<void> {
    const [{ jid, user }, call] = [new RunningJob(), this.#wishes.states];
    if (!call) return;
    if (linkOptions.read(this.config).file_client === "local") await jobs.start({ jid, user, call, startBy: 0 }, false);
    else this.log.warning("startup_states is skipped: with no master, it needs 'file_client: local'.");
  }

  #tell(method: string, params: Value, isRepeatable: boolean): Promise<unknown> {
    if (isRepeatable) return this.#link.deliver("askRepeatably", { method, params });
    return this.#link.request("ask", { method, params });
  }

  async stop(): Promise<void> {
    await this.#duties?.close();
    await this.#jobs?.drain(() => this.#link.isUp);
    this.#link.close();
    this.#jobs?.close();
    this.#closeSocket?.();
  }

  /** Like `stop`, when no daemon is to follow at once: it waits for running jobs, and names those that it leaves. */
  async stopForGood(): Promise<void> {
    const running = (await this.#jobs?.finish(jobOptions.read(this.config).stop_grace)) ?? [];
    if (running.length) this.log.warning(`These jobs go on, and the next start reports them: ${running.join(", ")}.`);
    if (running.length && this.#link.isUp) {
      const told = this.#ask("event", { tag: `salt/minion/${this.config.id}/stop`, data: toDict({ running }) });
      await Promise.race([told.catch(() => {}), sleep(LAST_WORD_MS)]);
    }
    await this.stop();
  }

  async #introduce(ask: AskMaster, life: string): Promise<void> {
    const request = completeRequest(this.config);
    const grains = this.#grains;
    const { pillar } = await ask("introduce", { process: life, boot: bootId(), grains, start: this.#wishes });
    // The master knows nothing of the environments that this minion's options choose.
    const fresh = request.pillarenv || request.saltenv ? undefined : pillar;
    const isNeeded = !fresh && (pillar !== undefined || !this.#pillar);
    this.#pillar = isNeeded ? await ask("pillar", { ...request, inForce: true }) : (fresh ?? this.#pillar);
    if (grains !== this.#grains) await ask("grains", { grains: this.#grains });
  }

  /** A proxy needs its pillar to reach the device, and its pillar may in turn depend on the device's grains. */
  async #meetDevice(ask: AskMaster): Promise<void> {
    const { surveyInWorker } = await import("../proxy/first-survey.ts");
    this.#knowsDevice = await surveyInWorker(this.config, this.log, ask, this.#pillar ?? new Map());
    if (!this.#knowsDevice) return;
    await ask("grains", { grains: await this.#refreshGrains(true) });
    this.#pillar = await ask("pillar", { ...completeRequest(this.config), inForce: true });
  }

  /** One at a time, so that an older pillar never replaces a newer one. */
  #refreshPillar(): Promise<Dict> {
    const refresh = async (): Promise<Dict> => {
      this.#pillar = await this.#ask("pillar", { ...completeRequest(this.config), inForce: true });
      await this.#duties?.review();
      return this.#pillar;
    };
    const next = this.#refreshing.then(refresh, refresh);
    this.#refreshing = next;
    return next;
  }

  async #refreshGrains(ifLinked = false): Promise<Dict> {
    const core = coreGrains(this.config);
    this.#grains = reloadGrains(this.config, core, await this.#customGrains.collect(core));
    // A new link begins with the grains of that moment.
    if (!ifLinked || this.#link.isUp) await this.#ask("grains", { grains: this.#grains });
    return this.#grains;
  }

  /** The minion's own bus. */
  async #hear(tag: string, data: Value): Promise<void> {
    this.log.debug(`Local event: ${tag}`);
    if (tag === "environ_setenv" && isDict(data)) for (const [name, value] of data) this.#environment.set(name, value);
  }

  #uplink(): Uplink {
    return {
      ask: this.#ask,
      pillar: async () => this.#pillar ?? this.#refreshPillar(),
      refreshPillar: () => this.#refreshPillar(),
      refreshGrains: () => this.#refreshGrains(),
      fireLocally: (tag, data) => this.#hear(tag, data),
    };
  }

  #handlers(): Handlers<typeof TO_DAEMON> {
    return {
      master: ({ method, params }) => this.#link.request(method, params),
      pillar: this.#uplink().pillar,
      refreshGrains: ({ ifLinked }) => this.#refreshGrains(ifLinked),
      refreshPillar: ({ ifLinked }) => {
        const fresh = this.#refreshPillar();
        if (!ifLinked || this.#link.isUp) return fresh;
        fresh.catch(() => {});
        return new Map();
      },
      deliver: ({ jid }) => {
        if (!this.#jobs) throw new UserError("The daemon is still starting.");
        return this.#jobs.deliverSaved(jid);
      },
      event: ({ tag, data }) => this.#hear(tag, data),
      restart: () => void setImmediate(() => this.around.give("restart")),
      executable: () => ({ pid: process.pid, singleFile: isSingleFile() ? ownExecutable() : undefined }),
      upgrade: () => void setImmediate(() => this.around.give("upgrade")),
      duties: ({ anew }) => this.#duties?.review(anew),
      scheduled: ({ name, run }) => this.#duties?.scheduled(name, run) ?? {},
    };
  }
}
