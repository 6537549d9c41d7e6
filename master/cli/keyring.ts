// The keys, through the daemon.
import type { Config } from "../../shared/config/config.ts";
import type { MinionKey } from "../keys/keys.ts";
import type { KeyAction } from "../keys/listing.ts";
import type * as cli from "./cli.control.ts";
import { withDaemon } from "./daemon.ts";

export interface Keyring {
  /** `fingerprint` is the master's own, which it has once it has run. */
  read(): Promise<{ keys: MinionKey[]; fingerprint?: string }>;
  /** Gives the keys that it changed. */
  change(action: KeyAction, keys: readonly MinionKey[]): Promise<MinionKey[]>;
}

export function withKeyring<T>(config: Config, work: (keyring: Keyring) => Promise<T>): Promise<T> {
  return withDaemon(config, (daemon) =>
    work({
      read: () => daemon.call<typeof cli.keys>("cli.keys", {}),
      change: (action, keys) => daemon.call<typeof cli.changeKeys>("cli.changeKeys", { action, keys }),
    }),
  );
}
