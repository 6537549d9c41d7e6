import fs from "node:fs";
import type { Config } from "../../shared/config/config.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { serveLocally } from "../../shared/protocol/local-server.ts";
import { checkParams } from "../../shared/protocol/methods.ts";
import type { Dispatch, Peer, PeerOptions } from "../../shared/protocol/peer.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { control } from "../modules.generated.ts";
import type { Master } from "../services.ts";
import { controlAddress, controlSocketPath } from "./client.ts";
import type { ControlMethod } from "./method.ts";

const NOTICE_MS = 1000;

export function controlMethods(master: () => Master): Dispatch {
  const methods = new Catalogue<ControlMethod<unknown>>("control method", control);
  return async (name, params, incoming) => {
    const method = methods.peek(name) ?? (await methods.get(name));
    return method.run(checkParams(name, method.args, params), master(), incoming);
  };
}

/** A command waits for a store that is away, and is told why. */
function explainOutages(peer: Peer, { lease }: Cluster): void {
  let wasAway = false;
  const timer = setInterval(() => {
    const isAway = lease.calmMs === 0;
    if (isAway && !wasAway) peer.notify("notice", "The master cannot reach its store. This waits until it can.");
    wasAway = isAway;
  }, NOTICE_MS);
  void peer.closed.then(() => clearInterval(timer));
}

/** Call it only while holding the store's lock: it replaces the socket that an earlier master left. Gives its `close`. */
export async function openControlSocket(config: Config, options: PeerOptions, cluster?: Cluster): Promise<() => void> {
  const file = controlSocketPath(config);
  const onPeer = cluster && ((peer: Peer) => explainOutages(peer, cluster));
  const close = await serveLocally(file, () => controlAddress(config), { ...options, onPeer });
  fs.chmodSync(file, 0o600);
  return () => close("the master is stopping");
}
