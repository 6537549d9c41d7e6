// The minion's end of a link: TLS, the master's fingerprint, and only then a first word.

import net from "node:net";
import tls from "node:tls";
import WebSocket from "ws";
import { UserError } from "../errors.ts";
import { maxFrameBytes } from "../limits.ts";
import { gathering, webSocketChannel } from "./channel.ts";
import { earlierFingerprints, masterFingerprint, proofText } from "./identity.ts";
import {
  type GREETING,
  type Greeting,
  HEARTBEAT_MS,
  MINION_PATH,
  PROTOCOL_VERSION,
  type Standing,
  type Welcome,
} from "./messages.ts";
import { asker } from "./methods.ts";
import { Peer, type PeerOptions } from "./peer.ts";

export interface DialOptions extends Pick<PeerOptions, "dispatch" | "onFault"> {
  readonly host: string;
  readonly port: number;
  /** The address to dial from. */
  readonly localAddress?: string;
  /** Ends the connection, however far it has come. */
  readonly signal?: AbortSignal;
  /** Throws unless this is the master that is wanted. `earlier` keys vouch for its own. Nothing has been sent yet. */
  trust(fingerprint: string, earlier: readonly string[]): void;
}

export interface Signer {
  readonly publicKey: Uint8Array;
  sign(text: Uint8Array): Uint8Array;
}

export interface Identity extends Signer {
  readonly id: string;
  /** The key that is to take this one's place. */
  readonly next?: Signer;
}

export interface Dialled {
  readonly peer: Peer;
  readonly socket: tls.TLSSocket;
  hello(identity: Identity, token?: string): Promise<Welcome>;
  inquire(identity: Identity, token?: string): Promise<Standing>;
}

const CONNECT_LIMIT_MS = 20_000;

let secureContext: tls.SecureContext | undefined;

function connect({ host, port, localAddress, signal }: DialOptions): Promise<tls.TLSSocket> {
  return new Promise((resolve, reject) => {
    // No authority vouches for a master: `trust` checks its key instead.
    secureContext ??= tls.createSecureContext({ minVersion: "TLSv1.3", ca: [] });
    const servername = net.isIP(host) ? undefined : host;
    const route: net.TcpNetConnectOpts = { host, port, localAddress };
    const socket = tls.connect({ ...route, servername, secureContext, rejectUnauthorized: false });
    socket.setNoDelay().setTimeout(CONNECT_LIMIT_MS, () => socket.destroy(new UserError("It did not answer in time.")));
    signal?.addEventListener("abort", () => socket.destroy(new UserError("It is no longer wanted.")));
    socket.on("error", reject).once("secureConnect", () => resolve(socket));
  });
}

function greeting(socket: tls.TLSSocket, identity: Identity, token: string | undefined): Greeting {
  const { id, next } = identity;
  const text = proofText(socket, id);
  const proved = ({ publicKey, sign }: Signer) => ({ publicKey, proof: sign(text) });
  return { version: PROTOCOL_VERSION, id, ...proved(identity), next: next && proved(next), token };
}

export async function dial(options: DialOptions): Promise<Dialled> {
  const socket = await connect(options);
  try {
    const certificate = socket.getPeerX509Certificate();
    if (!certificate) throw new UserError("It showed no certificate.");
    options.trust(masterFingerprint(certificate), earlierFingerprints(certificate));
  } catch (error) {
    socket.destroy();
    throw error;
  }
  const settings = { createConnection: () => socket, perMessageDeflate: false, maxPayload: maxFrameBytes() };
  const ws = new WebSocket(`ws://master${MINION_PATH}`, settings);
  const peer = await new Promise<Peer>((resolve, reject) => {
    const limits = { heartbeatMs: HEARTBEAT_MS, maxFrameBytes: maxFrameBytes() };
    ws.on("error", reject).once("open", () =>
      resolve(new Peer(gathering(webSocketChannel(ws, socket), socket), { ...options, ...limits })),
    );
  });
  const ask = asker<typeof GREETING>(peer);
  return {
    peer,
    socket,
    async hello(identity, token) {
      const { heartbeatMs, ...welcome } = await ask("hello", greeting(socket, identity, token));
      if (heartbeatMs) peer.beatEvery(heartbeatMs);
      return welcome;
    },
    inquire: (identity, token) => ask("inquire", greeting(socket, identity, token)),
  };
}
