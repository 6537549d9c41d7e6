// How a restore gets the store from a running master. The command holds a lock and asks the daemon to stop serving; the
// daemon starts again once that lock is free, which it also is if the command dies.
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { perMaster } from "../services.ts";

export const withRestoreLock = async <T>(config: Config, work: () => T | Promise<T>): Promise<T> =>
  (await import("../../shared/host/lock.ts")).withLock(path.join(ownFolder(config, "data"), "restore.lock"), work);

/** `asked` resolves when a restore wants this daemon's store. */
export const restoreRequest = perMaster(() => {
  let ask = (): void => {};
  const asked = new Promise<void>((resolve) => (ask = resolve));
  return { ask, asked };
});
