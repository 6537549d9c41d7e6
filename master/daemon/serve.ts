// `master serve`.

import { setMaxListeners } from "node:events";
import { Orders } from "../../shared/cli/orders.ts";
import type { Config } from "../../shared/config/config.ts";
import { daemonLogger } from "../../shared/config/logging.ts";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { minionBinary } from "../../shared/host/executable.ts";
import type { Logger } from "../../shared/host/log.ts";
import { ServiceManager } from "../../shared/host/systemd.ts";
import { truthy } from "../../shared/values/value.ts";
import { binaryOptions } from "../binary.options.ts";
import { openControlSocket } from "../control/server.ts";
import { openGateway } from "../gateway/gateway.ts";
import { keyOptions } from "../keys/keys.options.ts";
import { reactorOf } from "../reactor/reactor.ts";
import { runsOf } from "../runs/runs.ts";
import { admission } from "./admission.ts";
import { assemble, type Daemon } from "./assemble.ts";
import { claimStore } from "./claim-store.ts";
import { startEventReturn } from "./event-return.ts";
import { keepSweeping } from "./expiry.ts";
import { masterOptions } from "./master.options.ts";
import { reloadMaster } from "./reload.ts";
import { minionMethods } from "./session.ts";

export interface RunningMaster {
  readonly master: Daemon;
  readonly port: number;
  /** Jobs and runs in flight stay stored as they are, and the next start takes them up. */
  stop(): Promise<void>;
}

export async function startMaster(config: Config, log: Logger): Promise<RunningMaster> {
  const { interface: host, ret_port: port, heartbeat_interval } = masterOptions.read(config);
  if (heartbeat_interval < 0.1 || heartbeat_interval > 3600) {
    throw new UserError(
      "heartbeat_interval must be from 0.1 to 3600 seconds.",
      config.places.get("heartbeat_interval"),
    );
  }
  const heartbeatMs = heartbeat_interval * 1000;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const undo: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    stopping.abort(new UserError("The master is stopping."));
    await Promise.all(
      undo
        .splice(0)
        .reverse()
        .map((step) => step()),
    );
  };
  try {
    const store = await claimStore(config);
    undo.push(store.close);
    const master = await assemble(config, log, store, stopping.signal);
    const { identity, onFault, control } = master;
    undo.push(master.workers.close, () => master.jobs.close());
    startEventReturn(master);
    await reactorOf(master).open();
    const methods = minionMethods.bind(undefined, master);
    const gateway = await openGateway({
      host,
      port,
      heartbeatMs,
      identity,
      log,
      onFault,
      methods,
      admission: admission(master),
      download: async (token) =>
        typeof (await master.tokens.check(token)) === "string"
          ? undefined
          : minionBinary(binaryOptions.read(master.config).minion_binary),
    });
    undo.push(gateway.close);
    await runsOf(master).ready;
    reactorOf(master).begin();
    void keepSweeping(master);
    undo.push(await openControlSocket(config, { dispatch: control, onFault }));
    const { metrics_interface, metrics_port } = masterOptions.read(config);
    if (metrics_port) {
      const { openMonitoring } = await import("./monitoring.ts");
      undo.push(await openMonitoring(master, metrics_interface, metrics_port));
    }
    if (truthy(config.written.get("schedule"))) (await import("./schedule.ts")).startSchedule(master);
    return { master, port: gateway.port, stop };
  } catch (error) {
    await stop();
    if (codeOf(error) !== "EACCES") throw error;
    throw new UserError(`${messageOf(error)}. Run as root, or set root_dir to a folder of your own.`);
  }
}

async function reportOpenJobs({ jobs, log }: Daemon): Promise<void> {
  const open = (await jobs.active()).map(({ jid }) => jid);
  if (open.length) log.warning(`These jobs have not ended, and the next start takes them up: ${open.join(", ")}.`);
}

/** Runs the daemon until it is told to stop. `read` gives the configuration as it is on the disk. */
export async function serve(config: Config, read: () => Promise<Config>, started: () => void): Promise<never> {
  const log = daemonLogger(config);
  // One fault must not take the whole fleet's master down.
  process.on("unhandledRejection", (error) => log.error(`Unhandled: ${error instanceof Error ? error.stack : error}`));
  const [orders, manager] = [new Orders(), new ServiceManager(log)];
  const { master, port, stop } = await startMaster(config, log);
  const listening = `Listening on port ${port}`;
  const warnOfOpenDoor = (): void => {
    if (keyOptions.read(master.config).auto_accept)
      log.warning("auto_accept is on: anyone who reaches the port can join.");
  };
  started();
  void manager.ready(listening);
  log.info(`${config.id} listens on port ${port}. Its fingerprint is ${master.identity.fingerprint}`);
  warnOfOpenDoor();
  while ((await orders.next()) === "reload") {
    await manager.reloading();
    try {
      const { warning } = reloadMaster(master, await read());
      log.follow(master.config);
      if (warning) log.warning(warning);
      warnOfOpenDoor();
      log.info("The configuration is reloaded.");
      void manager.ready(listening);
    } catch (error) {
      log.error(`The master goes on as it was: ${messageOf(error)}`);
      void manager.ready(`${listening}. The last reload failed`);
    }
  }
  log.info("Stopping.");
  const told = manager.stopping();
  await reportOpenJobs(master).catch((error) => log.error(`Open jobs could not be listed: ${messageOf(error)}`));
  await Promise.all([stop(), told]);
  process.exit(0);
}
