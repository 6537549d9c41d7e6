// The old binary's part in an upgrade. It runs the new one as its child, and installs it only once it has connected.
// So a rollback needs nothing of the new binary, and a machine that restarts meanwhile starts the old one.
//
// Node cannot exec, and whatever supervises the service watches this process. So it stays, as the keeper of the new
// daemon, until the service is next restarted. It also watches later upgrades, so that keepers never pile up.
import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { backgroundEnvironment } from "../../shared/cli/background.ts";
import type { Config } from "../../shared/config/config.ts";
import { messageOf } from "../../shared/errors.ts";
import { syncPath } from "../../shared/host/atomic.ts";
import type { Logger } from "../../shared/host/log.ts";
import type { ServiceManager } from "../../shared/host/systemd.ts";
import { attempt } from "../grains/system.ts";
import { type FromKeeper, KEPT, type ToKeeper, TRY_UPGRADE } from "./kept.ts";
import { conclude } from "./outcome.ts";
import { readUpgrade, type Upgrade } from "./record.ts";

interface Child {
  readonly process: ChildProcess;
  readonly ended: Promise<{ status: number; how: string }>;
}

export class Keeper {
  #child?: Child;
  #isStopping = false;

  constructor(
    private readonly config: Config,
    private readonly log: Logger,
    private readonly manager: ServiceManager,
  ) {}

  stop(): void {
    this.#isStopping = true;
    this.#child?.process.kill("SIGTERM");
  }

  /** A message and not a signal, which would kill a child that is still starting. */
  reload(): void {
    this.#tell({ reload: true });
  }

  /** Gives the service's exit status; or undefined after a rollback, when this process is to be the daemon again. */
  async keep(first: Upgrade): Promise<number | undefined> {
    let child = await this.#try(first);
    while (child) {
      const { status } = await child.ended;
      if (this.#isStopping) return 0;
      if (status !== TRY_UPGRADE) return status;
      const next = readUpgrade(this.config);
      child = next && (await this.#try(next));
      if (!child && this.#isStopping) return 0;
      child ??= this.#start(first.installed, "installed");
    }
    return undefined;
  }

  /** The new daemon, if it has connected and is installed. */
  async #try(upgrade: Upgrade): Promise<Child | undefined> {
    void this.manager.status(`Trying the binary of version ${upgrade.version}`);
    let child: Child | undefined;
    let failure: string | undefined;
    try {
      child = this.#start(upgrade.candidate, "trial");
      failure = await this.#watch(child, upgrade.seconds);
      if (!failure) fs.renameSync(upgrade.candidate, upgrade.installed);
    } catch (error) {
      failure = `The new binary could not be put in place: ${messageOf(error)}`;
    }
    if (failure) {
      child?.process.kill("SIGKILL");
      await child?.ended;
    } else attempt(() => syncPath(path.dirname(upgrade.installed)));
    conclude(this.config, this.log, upgrade, failure);
    if (failure) return undefined;
    this.#tell({ installed: upgrade.installed });
    return child;
  }

  /** Says what went wrong, if anything did. */
  #watch(child: Child, seconds: number): Promise<string | undefined> {
    let trouble = "";
    let timer: NodeJS.Timeout | undefined;
    return new Promise<string | undefined>((resolve) => {
      const fail = (what: string): void =>
        resolve(this.#isStopping ? "The minion was stopped meanwhile." : `The new binary ${what}. ${trouble}`.trim());
      timer = setTimeout(() => fail(`did not connect within ${seconds} s`), seconds * 1000);
      void child.ended.then(({ how }) => fail(`${how} before it had connected`));
      child.process.on("message", (message: ToKeeper) => {
        if (typeof message !== "object") return;
        if ("trouble" in message) trouble = message.trouble;
        if ("connected" in message) resolve(undefined);
      });
    }).finally(() => clearTimeout(timer));
  }

  #start(file: string, how: "trial" | "installed"): Child {
    const started = spawn(file, process.argv.slice(2), {
      argv0: process.argv0,
      env: { ...process.env, ...backgroundEnvironment(), [KEPT]: how, NOTIFY_SOCKET: this.manager.socket },
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
    const ended: Child["ended"] = new Promise((resolve) => {
      started.on("error", (error) => resolve({ status: 1, how: `could not be run (${messageOf(error)})` }));
      started.once("close", (status, signal) =>
        resolve({ status: status ?? 1, how: signal ? `was killed by ${signal}` : `ended with status ${status}` }),
      );
    });
    this.#child = { process: started, ended };
    return this.#child;
  }

  #tell(message: FromKeeper): void {
    // A child that has ended is dealt with where its end is awaited.
    this.#child?.process.send?.(message, () => {});
  }
}
