// The minion's process, from start to exit: one daemon after another, as reloads, restarts and upgrades ask.
import { version } from "../../package.json";
import { Orders } from "../../shared/cli/orders.ts";
import type { Config } from "../../shared/config/config.ts";
import { daemonLogger } from "../../shared/config/logging.ts";
import { reloaded } from "../../shared/config/reload.ts";
import { messageOf } from "../../shared/errors.ts";
import { ServiceManager } from "../../shared/host/systemd.ts";
import type { Keeper } from "../upgrade/keeper.ts";
import { type Kept, TRY_UPGRADE } from "../upgrade/kept.ts";
import { concludeInterrupted } from "../upgrade/outcome.ts";
import { readUpgrade } from "../upgrade/record.ts";
import { Daemon } from "./daemon.ts";

const RUNNING = `Version ${version} is running`;

export class Service {
  readonly #orders = new Orders<"restart" | "upgrade" | "kept">();
  readonly #log: ReturnType<typeof daemonLogger>;
  readonly #manager: ServiceManager;
  #daemon: Daemon;
  /** A reload is the same life to the master, so it fires no start event. */
  #life = crypto.randomUUID();
  /** Whether the upgrade on record is one that an earlier process began, and that is still to be concluded. */
  #isUpgradeLeft = false;

  constructor(
    private config: Config,
    private readonly load: () => Promise<Config>,
    private readonly kept?: Kept,
  ) {
    this.#log = daemonLogger(config);
    this.#manager = new ServiceManager(this.#log);
    kept?.obey((order) => this.#orders.give(order));
    this.#daemon = this.#prepare(config);
  }

  /** Gives the exit status. */
  async run(started: () => void): Promise<number> {
    this.#isUpgradeLeft = !this.kept?.isOnTrial && readUpgrade(this.config) !== undefined;
    await this.#daemon.start(this.#life);
    started();
    void this.#manager.ready(RUNNING);
    for (;;) {
      const order = await this.#orders.next();
      if (order === "stop") break;
      const status = order === "upgrade" ? await this.#upgrade() : await this.#renew(order === "restart");
      if (status !== undefined) return status;
    }
    // The unit goes on when a trial ends, or when a new keeper has taken the place of a dead one.
    const isTheUnits = !this.kept || (process.connected && !this.kept.isOnTrial);
    await Promise.all([isTheUnits && this.#manager.stopping(), this.#daemon.stopForGood()]);
    return 0;
  }

  #prepare(config: Config): Daemon {
    const log = this.#log;
    return new Daemon(config, this.kept?.overhearing(log) ?? log, {
      give: (order) => this.#orders.give(order),
      claimed: () => this.#concludeLeftUpgrade(),
      introduced: async () => this.kept?.connected(),
    });
  }

  /** Only the daemon that holds the socket may: another that was started by mistake must not end a trial. */
  async #concludeLeftUpgrade(): Promise<void> {
    const upgrade = this.#isUpgradeLeft ? readUpgrade(this.config) : undefined;
    this.#isUpgradeLeft = false;
    if (upgrade && !upgrade.outcome) await concludeInterrupted(this.config, this.#log, upgrade);
  }

  async #renew(isNewLife: boolean): Promise<undefined> {
    await this.#manager.reloading();
    const next = await this.#readAgain().catch((error) => {
      this.#log.error(`The minion goes on as it was: ${messageOf(error)}`);
    });
    if (next) {
      await this.#daemon.stop();
      this.config = next.config;
      this.#log.follow(next.config);
      await this.#start(next.daemon, isNewLife);
      if (next.warning) this.#log.warning(next.warning);
      this.#log.info("The configuration is reloaded.");
    }
    void this.#manager.ready(next ? RUNNING : `${RUNNING}. The last reload failed`);
  }

  async #readAgain(): Promise<{ config: Config; warning?: string; daemon: Daemon }> {
    const next = reloaded(this.config, await this.load());
    return { ...next, daemon: this.#prepare(next.config) };
  }

  async #start(daemon: Daemon, isNewLife: boolean): Promise<void> {
    if (isNewLife) this.#life = crypto.randomUUID();
    this.#daemon = daemon;
    await daemon.start(this.#life, !isNewLife);
  }

  /** Gives an exit status, unless this process goes on as the daemon. */
  async #upgrade(): Promise<number | undefined> {
    const upgrade = readUpgrade(this.config);
    if (!upgrade || upgrade.outcome) return undefined;
    const { Keeper } = await import("../upgrade/keeper.ts");
    this.#log.info(`Job ${upgrade.jid}: trying the binary of version ${upgrade.version}.`);
    await this.#daemon.stop();
    if (this.kept) return TRY_UPGRADE;
    const keeper = new Keeper(this.config, this.#log, this.#manager);
    const keeping = keeper.keep(upgrade).finally(() => this.#orders.give("kept"));
    const isStopping = await this.#passOrdersTo(keeper);
    const status = await keeping;
    if (status !== undefined || isStopping) return status ?? 0;
    await this.#start(this.#daemon.again(), true);
    void this.#manager.status(`${RUNNING}. The last upgrade was rolled back`);
    return undefined;
  }

  /** Until the keeper is done, or is told to stop: then it gives true. */
  async #passOrdersTo(keeper: Keeper): Promise<boolean> {
    for (;;) {
      const order = await this.#orders.next();
      if (order === "reload") keeper.reload();
      if (order === "stop") keeper.stop();
      if (order === "stop" || order === "kept") return order === "stop";
    }
  }
}
