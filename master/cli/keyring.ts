// The keys: through the daemon, or from its store while it is down.
import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { MasterNotRunningError } from "../control/client.ts";
import type { Keys, MinionKey } from "../keys/keys.ts";
import type { KeyAction } from "../keys/listing.ts";
import type * as cli from "./cli.control.ts";
import { withDaemon } from "./daemon.ts";

export interface KeyAccess extends Pick<Keys, "label" | "add"> {
  /** `fingerprint` is the master's own. */
  read(): Promise<{ keys: MinionKey[]; fingerprint: string }>;
  /** Gives the keys that it changed. */
  change(action: KeyAction, keys: readonly MinionKey[]): Promise<MinionKey[]>;
}

export async function withKeyring<T>(config: Config, work: (access: KeyAccess) => Promise<T>): Promise<T> {
  const throughDaemon = (): Promise<T> =>
    withDaemon(config, (daemon) =>
      work({
        read: () => daemon.call<typeof cli.keys>("cli.keys", {}),
        change: (action, keys) => daemon.call<typeof cli.changeKeys>("cli.changeKeys", { action, keys }),
        label: (keys, set, remove) => daemon.call<typeof cli.labelKeys>("cli.labelKeys", { keys, set, remove }),
        add: (id, publicKey, options) => daemon.call<typeof cli.addKey>("cli.addKey", { id, publicKey, ...options }),
      }),
    );
  try {
    return await throughDaemon();
  } catch (error) {
    // A listing must not make a master where there has never been one.
    const hasRun = fs.existsSync(path.join(ownFolder(config, "keys"), "master.pem"));
    if (!(error instanceof MasterNotRunningError) || !hasRun) throw error;
    return (await import("./keyring-offline.ts")).withStoredKeys(config, work, throughDaemon);
  }
}
