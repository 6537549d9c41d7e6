// One life of the daemon: opens everything, and closes it again.

import { setMaxListeners } from "node:events";
import type { Config } from "../../shared/config/config.ts";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { minionBinary } from "../../shared/host/executable.ts";
import type { Logger } from "../../shared/host/log.ts";
import { truthy } from "../../shared/values/value.ts";
import { binaryOptions } from "../binary.options.ts";
import { openControlSocket } from "../control/server.ts";
import { openGateway } from "../gateway/gateway.ts";
import { masterOptions } from "../master.options.ts";
import { reactorOf } from "../reactor/reactor.ts";
import { runsOf } from "../runs/runs.ts";
import { admission } from "./admission.ts";
import { assemble, type Daemon } from "./assemble.ts";
import { claimStore } from "./claim-store.ts";
import { startEventReturn } from "./event-return.ts";
import { keepSweeping } from "./expiry.ts";
import { takePlaceIn } from "./leading.ts";
import { minionMethods } from "./session.ts";

export interface RunningMaster {
  readonly master: Daemon;
  readonly port: number;
  /** Jobs and runs in flight stay stored as they are, and the next start takes them up. */
  stop(): Promise<void>;
  /** Resolves if it has stopped by itself, having lost its lease in a cluster. */
  readonly expelled: Promise<void>;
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
  let stopped: Promise<unknown> = Promise.resolve();
  // Every step begins in this turn, so no minion is told of an error that the stopping itself has caused.
  const stop = async (): Promise<void> => {
    stopping.abort(new UserError("The master is stopping."));
    const steps = undo.splice(0).reverse();
    stopped = Promise.all([stopped, ...steps.map((step) => step())]);
    await stopped;
  };
  try {
    const store = await claimStore(config);
    undo.push(store.close);
    const { sharing } = store;
    const cluster =
      sharing && new (await import("../cluster/cluster.ts")).Cluster(config, store, sharing, log, stopping.signal);
    const expelled = new Promise<void>((resolve) => cluster?.news.once("lost", () => resolve(stop())));
    if (cluster) undo.push(() => cluster.leave());
    await cluster?.join();
    const master = await assemble(config, log, store, stopping.signal, cluster);
    const { identity, onFault, control } = master;
    undo.push(master.workers.close, () => master.jobs.close());
    startEventReturn(master);
    await (cluster ? takePlaceIn(cluster, master) : reactorOf(master).open());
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
    if (!cluster) reactorOf(master).begin();
    void keepSweeping(master);
    if (truthy(config.written.get("rest_cherrypy"))) await (await import("../api/server.ts")).startApi(master);
    undo.push(await openControlSocket(config, { dispatch: control, onFault }, cluster));
    const { metrics_interface, metrics_port } = masterOptions.read(config);
    if (metrics_port) {
      const { openMonitoring } = await import("./monitoring.ts");
      undo.push(await openMonitoring(master, metrics_interface, metrics_port));
    }
    if (truthy(config.written.get("schedule"))) (await import("./schedule.ts")).startSchedule(master);
    stopping.signal.throwIfAborted();
    return { master, port: gateway.port, stop, expelled };
  } catch (error) {
    await stop();
    if (codeOf(error) !== "EACCES") throw error;
    throw new UserError(`${messageOf(error)}. Run as root, or set root_dir to a folder of your own.`);
  }
}
