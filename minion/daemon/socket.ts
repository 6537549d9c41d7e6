// The daemon's Unix socket, in a folder that only its owner can enter.

import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { socketAddress } from "../../shared/host/socket-address.ts";
import { streamChannel } from "../../shared/protocol/channel.ts";
import { serveLocally } from "../../shared/protocol/local-server.ts";
import { type Ask, asker } from "../../shared/protocol/methods.ts";
import { Peer, type PeerOptions } from "../../shared/protocol/peer.ts";
import { socketFile } from "../running.ts";
import type { TO_DAEMON } from "./local.ts";

/** Undefined if no daemon runs. */
export async function connectToDaemon(config: Config): Promise<Peer | undefined> {
  if (!fs.existsSync(socketFile(config))) return undefined;
  const socket = net.connect(socketAddress(socketFile(config)));
  return once(socket, "connect").then(
    () => new Peer(streamChannel(socket, socket)),
    () => undefined,
  );
}

/** False if no daemon runs. */
export async function withDaemon(
  config: Config,
  work: (ask: Ask<typeof TO_DAEMON>) => Promise<unknown>,
): Promise<boolean> {
  const peer = await connectToDaemon(config);
  if (peer) await work(asker(peer)).finally(() => peer.close());
  return peer !== undefined;
}

/** Takes the socket, which only one daemon can hold. Gives the way to close it. */
export async function listenLocally(config: Config, options: PeerOptions): Promise<() => void> {
  const file = socketFile(config);
  if (await withDaemon(config, async () => {})) {
    throw new UserError(`A minion is already running with the root_dir ${config.root}. Its socket is ${file}.`);
  }
  return serveLocally(file, () => socketAddress(file), options);
}
