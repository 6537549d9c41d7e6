// `master serve`.
import { setTimeout as sleep } from "node:timers/promises";
import { Orders } from "../../shared/cli/orders.ts";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { daemonLogger } from "../../shared/config/logging.ts";
import { messageOf, stackOf } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { ServiceManager } from "../../shared/host/systemd.ts";
import { restoreRequest, withRestoreLock } from "../backup/stand-aside.ts";
import { keyOptions } from "../keys/keys.options.ts";
import { isOutOfRoom } from "../store/full-disk.ts";
import type { Daemon } from "./assemble.ts";
import { reloadMaster } from "./reload.ts";
import { type RunningMaster, startMaster } from "./start.ts";

const RETRY_MS = 2000;

function reportOpenJobs({ jobs: { own }, log, cluster }: Daemon): void {
  const heir = cluster ? "another master, or the next start," : "the next start";
  if (own.length) log.warning(`These jobs have not ended, and ${heir} takes them up: ${own.join(", ")}.`);
}

/** `stopped` is the end of an earlier life. After that it has nothing in hand, and may have long to wait for its store. */
async function keepStarting(config: Config, log: Logger, stopped = Promise.resolve()): Promise<RunningMaster> {
  const leave = (): void => void stopped.finally(() => process.exit(0));
  process.on("SIGTERM", leave).on("SIGINT", leave);
  await stopped;
  for (let complaint = ""; ; await sleep(RETRY_MS)) {
    try {
      await withRestoreLock(config, () => {});
      const running = await startMaster(config, log);
      process.off("SIGTERM", leave).off("SIGINT", leave);
      return running;
    } catch (error) {
      const why = isOutOfRoom(error) ? `The disk of ${ownFolder(config, "data")} is full.` : messageOf(error);
      if (complaint !== why) log.error(`${why} The master keeps trying to start.`);
      complaint = why;
    }
  }
}

async function reportFaultyUsers({ config, log }: Daemon): Promise<void> {
  const { faultsIn } = await import("../access/users.ts");
  for (const fault of await faultsIn(config)) log.error(`${fault} Until it is mended, these users cannot sign in.`);
}

/** Runs the daemon until it is told to stop. `read` gives the configuration as it is on the disk. */
export async function serve(config: Config, read: () => Promise<Config>, started: () => void): Promise<never> {
  const log = daemonLogger(config);
  // One fault must not take the whole fleet's master down.
  process.on("unhandledRejection", (error) => log.error(`Unhandled: ${stackOf(error)}`));
  const [orders, manager] = [new Orders<"expelled" | "restore">(), new ServiceManager(log)];
  let running = await startMaster(config, log).catch((error) =>
    isOutOfRoom(error) ? keepStarting(config, log) : Promise.reject(error),
  );
  const listening = `Listening on port ${running.port}`;
  const warnOfOpenDoor = (): void => {
    if (keyOptions.read(running.master.config).auto_accept)
      log.warning("auto_accept is on: anyone who reaches the port can join.");
    if (running.master.config.written.has("external_auth")) void reportFaultyUsers(running.master);
  };
  const announce = ({ master, port, expelled }: RunningMaster): void => {
    void expelled.then(() => orders.give("expelled"));
    void restoreRequest(master).asked.then(() => orders.give("restore"));
    void manager.ready(listening);
    log.info(`${config.id} listens on port ${port}. Its fingerprint is ${master.identity.fingerprint}`);
    warnOfOpenDoor();
  };
  async function reload({ master }: RunningMaster): Promise<void> {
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
  started();
  announce(running);
  for (let order = await orders.next(); order !== "stop"; order = await orders.next()) {
    if (order === "reload") await reload(running);
    else {
      if (order === "restore") log.warning("A backup is being restored. This master serves again when that has ended.");
      else log.error("This master has lost its lease, and the others have its work. It starts again.");
      // What it had in memory is no longer true, so it begins a new life.
      running = await keepStarting(running.master.config, log, running.stop());
      announce(running);
    }
  }
  log.info("Stopping.");
  const told = manager.stopping();
  reportOpenJobs(running.master);
  await Promise.all([running.stop(), told]);
  process.exit(0);
}
