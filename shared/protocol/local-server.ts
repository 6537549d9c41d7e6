import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { batching, streamChannel } from "./channel.ts";
import { Peer, type PeerOptions } from "./peer.ts";

/**
 * Serves peers on a Unix socket, in a folder that only its owner can enter. It replaces a socket that is there.
 * `address` gives what to listen on, once the folder exists. Gives the way to close the socket and its peers.
 */
export async function serveLocally(
  file: string,
  address: () => string,
  options: PeerOptions & { onPeer?(peer: Peer): void },
): Promise<(reason?: string) => void> {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.chmodSync(path.dirname(file), 0o700);
  fs.rmSync(file, { force: true });
  const peers = new Set<Peer>();
  const server = net.createServer((socket) => {
    const peer = new Peer(batching(streamChannel(socket, socket), socket), options);
    peers.add(peer);
    options.onPeer?.(peer);
    void peer.closed.then(() => peers.delete(peer));
  });
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(address(), resolve));
  return (reason) => {
    server.close();
    for (const peer of peers) peer.close(reason);
  };
}
