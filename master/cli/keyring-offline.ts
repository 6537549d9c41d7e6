// The keys of a master that is down, straight from its store. Holding the store keeps the daemon from starting meanwhile.
import { randomUUID } from "node:crypto";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { createLogger } from "../../shared/host/log.ts";
import { StoredBus } from "../bus/stored-bus.ts";
import { sharedIdentity } from "../cluster/identity.ts";
import { lastMessage, Messages } from "../cluster/messages.ts";
import { claimStore } from "../daemon/claim-store.ts";
import { loadIdentity } from "../gateway/certificate.ts";
import { Links } from "../gateway/links.ts";
import { Keyring } from "../keys/keyring.ts";
import { StoreLockedError } from "../store/sqlite.ts";
import type { KeyAccess } from "./keyring.ts";

export async function withStoredKeys<T>(
  config: Config,
  work: (access: KeyAccess) => Promise<T>,
  ifStarted: () => Promise<T>,
): Promise<T> {
  const store = await claimStore(config).catch((error) => {
    if (!(error instanceof StoreLockedError)) throw error;
  });
  if (!store) return ifStarted();
  try {
    const log = createLogger("warning");
    const bus = await StoredBus.open(store, log);
    // Other masters of a cluster may be running.
    const messages = store.sharing && new Messages(store, randomUUID(), log);
    if (messages) messages.heard = await store.read(lastMessage);
    const nobodyToTell = { links: new Links(), onAccept() {}, onRevoke() {} };
    const keys = new Keyring({ store, bus, messages, policy: () => "pending", maxPending: 0, ...nobodyToTell });
    await keys.load();
    const { fingerprint } = await loadIdentity(ownFolder(config, "keys"), messages && sharedIdentity(store, messages));
    await messages?.listen();
    return await work({
      read: async () => ({ keys: await keys.list(), fingerprint }),
      change: (action, chosen) => keys[action](chosen),
      label: (...args) => keys.label(...args),
      add: (...args) => keys.add(...args),
    });
  } finally {
    await store.close();
  }
}
