// One process at a time has the store open: the daemon, or for a moment `master keys` while the daemon is down.

import { setTimeout as sleep } from "node:timers/promises";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { connectControl } from "../control/client.ts";
import { openStore, type StorePlace } from "../store/open.ts";
import { postgresUrl } from "../store/postgres/url.ts";
import { StoreLockedError } from "../store/sqlite.ts";
import { storeOptions } from "../store/store.options.ts";
import type { Store } from "../store/store.ts";

const PATIENCE_MS = 30_000;
const RETRY_MS = 25;

export const isServing = (config: Config): Promise<boolean> =>
  connectControl(config).then(
    (daemon) => {
      daemon.close();
      return true;
    },
    () => false,
  );

export const storePlace = (config: Config): StorePlace => ({
  data: ownFolder(config, "data"),
  keys: ownFolder(config, "keys"),
  postgres: postgresUrl(storeOptions.read(config).store, config.places.get("store")),
});

/** Waits for whoever has the store, unless that is a master that serves: then it throws `StoreLockedError`. */
export async function claim<T>(config: Config, open: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(RETRY_MS)) {
    try {
      return await open();
    } catch (error) {
      if (!(error instanceof StoreLockedError) || Date.now() > deadline || (await isServing(config))) throw error;
    }
  }
}

export const claimStore = (config: Config): Promise<Store> => claim(config, () => openStore(storePlace(config)));
