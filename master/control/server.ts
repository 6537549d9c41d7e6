import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { streamChannel } from "../../shared/protocol/channel.ts";
import { checkParams } from "../../shared/protocol/methods.ts";
import { type Dispatch, Peer, type PeerOptions } from "../../shared/protocol/peer.ts";
import { control } from "../modules.generated.ts";
import type { Master } from "../services.ts";
import { controlAddress, controlSocketPath } from "./client.ts";
import type { ControlMethod } from "./method.ts";

export function controlMethods(master: () => Master): Dispatch {
  const methods = new Catalogue<ControlMethod<unknown>>("control method", control);
  return async (name, params, incoming) => {
    const method = methods.peek(name) ?? (await methods.get(name));
    return method.run(checkParams(name, method.args, params), master(), incoming);
  };
}

/** Call it only while holding the store's lock: it replaces the socket that an earlier master left. Gives its `close`. */
export async function openControlSocket(config: Config, options: PeerOptions): Promise<() => void> {
  const file = controlSocketPath(config);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.chmodSync(path.dirname(file), 0o700);
  fs.rmSync(file, { force: true });
  const peers = new Set<Peer>();
  const server = net.createServer((socket) => {
    const peer = new Peer(streamChannel(socket, socket), options);
    peers.add(peer);
    void peer.closed.then(() => peers.delete(peer));
  });
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(controlAddress(config), resolve));
  fs.chmodSync(file, 0o600);
  return () => {
    server.close();
    for (const peer of peers) peer.close("the master is stopping");
  };
}
