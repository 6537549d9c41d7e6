// The minion's end of a link: TLS, the master's fingerprint, and only then a first word.
import net from "node:net";
import tls from "node:tls";
import WebSocket from "ws";
import { UserError } from "../errors.ts";
import { webSocketChannel } from "./channel.ts";
import { masterFingerprint, proofText } from "./identity.ts";
import {
  type GREETING,
  HEARTBEAT_MS,
  type KeyStatus,
  MAX_FRAME_BYTES,
  MINION_PATH,
  PROTOCOL_VERSION,
} from "./messages.ts";
import { asker } from "./methods.ts";
import { Peer, type PeerOptions } from "./peer.ts";

export interface DialOptions extends Pick<PeerOptions, "dispatch" | "onFault"> {
  readonly host: string;
  readonly port: number;
  /** Throws unless this is the fingerprint of the master that is wanted. Nothing has been sent yet. */
  trust(fingerprint: string): void;
}

export interface Identity {
  readonly id: string;
  readonly publicKey: Uint8Array;
  sign(text: Uint8Array): Uint8Array;
}

export interface Dialled {
  readonly peer: Peer;
  readonly socket: tls.TLSSocket;
  hello(identity: Identity): Promise<KeyStatus>;
  /** The master's version of Saltern, once `hello` has been answered with `accepted`. */
  release(): string | undefined;
}

const CONNECT_LIMIT_MS = 20_000;

function connect({ host, port }: DialOptions): Promise<tls.TLSSocket> {
  return new Promise((resolve, reject) => {
    // No authority vouches for a master: `trust` checks its key instead.
    const servername = net.isIP(host) ? undefined : host;
    const socket = tls.connect({ host, port, servername, minVersion: "TLSv1.3", rejectUnauthorized: false });
    socket.setNoDelay().setTimeout(CONNECT_LIMIT_MS, () => socket.destroy(new UserError("It did not answer in time.")));
    socket.on("error", reject).once("secureConnect", () => resolve(socket));
  });
}

export async function dial(options: DialOptions): Promise<Dialled> {
  const socket = await connect(options);
  try {
    const certificate = socket.getPeerX509Certificate();
    if (!certificate) throw new UserError("It showed no certificate.");
    options.trust(masterFingerprint(certificate));
  } catch (error) {
    socket.destroy();
    throw error;
  }
  const settings = { createConnection: () => socket, perMessageDeflate: false, maxPayload: MAX_FRAME_BYTES };
  const ws = new WebSocket(`ws://master${MINION_PATH}`, settings);
  const peer = await new Promise<Peer>((resolve, reject) => {
    const limits = { heartbeatMs: HEARTBEAT_MS, maxFrameBytes: MAX_FRAME_BYTES };
    ws.on("error", reject).once("open", () =>
      resolve(new Peer(webSocketChannel(ws, socket), { ...options, ...limits })),
    );
  });
  let release: string | undefined;
  const hello = async ({ id, publicKey, sign }: Identity): Promise<KeyStatus> => {
    const greeting = { version: PROTOCOL_VERSION, id, publicKey, proof: sign(proofText(socket, id)) };
    const { status, heartbeatMs, ...more } = await asker<typeof GREETING>(peer)("hello", greeting);
    if (heartbeatMs) peer.beatEvery(heartbeatMs);
    release = more.release;
    return status;
  };
  return { peer, socket, hello, release: () => release };
}
