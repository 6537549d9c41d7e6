// The port that minions dial. Until its key is accepted a peer is a stranger, which may send one greeting, or
// ask for one download.

import { createPublicKey, verify } from "node:crypto";
import https from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { type WebSocket, WebSocketServer } from "ws";
import { version as release } from "../../package.json";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { maxFrameBytes } from "../../shared/limits.ts";
import { gathering, webSocketChannel } from "../../shared/protocol/channel.ts";
import { proofText } from "../../shared/protocol/identity.ts";
import {
  GREETING,
  type Greeting,
  HEARTBEAT_MS,
  isMinionId,
  MINION_PATH,
  PROTOCOL_VERSION,
  type Standing,
  type Welcome,
} from "../../shared/protocol/messages.ts";
import { serve } from "../../shared/protocol/methods.ts";
import { type Dispatch, Peer } from "../../shared/protocol/peer.ts";
import type { MasterIdentity } from "./certificate.ts";
import { doorway } from "./doorway.ts";
import { downloads, type FileFor } from "./downloads.ts";
import { Inlet } from "./inlet.ts";
import { adaptHeap } from "./large-fleet.ts";
import type { Link } from "./links.ts";
import { type Stranger, Strangers } from "./strangers.ts";

/** What a peer has proved. Keys are in base64. */
export interface Claim extends Pick<Link, "id" | "publicKey" | "address"> {
  readonly nextKey?: string;
}

export interface Admission {
  /** Which of its keys the peer goes by. */
  chooseKey(claim: Claim): Promise<string>;
  /** Decides about a link, and admits it now or later if its key is accepted. */
  greet(link: Link, token: string | undefined): Promise<Welcome>;
  inquire(claim: Claim, token: string | undefined): Promise<Standing>;
}

export interface GatewayOptions {
  readonly host: string;
  readonly port: number;
  readonly heartbeatMs: number;
  readonly identity: MasterIdentity;
  readonly log: Logger;
  readonly admission: Admission;
  readonly download: FileFor;
  /** The methods of an admitted link. */
  methods(link: Link): Dispatch;
  onFault(error: unknown, method: string): void;
}

export interface Gateway {
  readonly port: number;
  close(): void;
}

const STRANGER_BYTES = 8 * 1024;
const OPEN_REQUESTS = 1024;

function checkClaim(greeting: Greeting, socket: TLSSocket): Claim {
  const { id, next } = greeting;
  if (!isMinionId(id)) {
    throw new UserError("A minion's id may not start with a dot, or hold control characters or any of / \\ , * ? [ ].");
  }
  const proved = ({ publicKey, proof }: Pick<Greeting, "publicKey" | "proof">): string => {
    const x = Buffer.from(publicKey).toString("base64url");
    const key = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
    if (verify(null, proofText(socket, id), key, proof)) return Buffer.from(publicKey).toString("base64");
    throw new UserError("The proof of the key is not valid. Anything between minion and master must pass TLS through.");
  };
  const address = socket.remoteAddress?.replace(/^::ffff:/, "") ?? "";
  return { id, address, publicKey: proved(greeting), nextKey: next && proved(next) };
}

function converse(ws: WebSocket, socket: TLSSocket, stranger: Stranger, options: GatewayOptions): void {
  let received = 0;
  const count = (chunk: Buffer): void => {
    received += chunk.length;
    if (received > STRANGER_BYTES) socket.destroy();
  };
  socket.prependListener("data", count);

  const { admission, heartbeatMs } = options;
  const hello = async (greeting: Greeting): Promise<Welcome> => {
    if (greeting.version > PROTOCOL_VERSION) {
      throw new UserError(
        `This minion is newer than its master: it speaks protocol ${greeting.version}, and the master (${release}) up to ${PROTOCOL_VERSION}. Upgrade the master first.`,
      );
    }
    const claim = checkClaim(greeting, socket);
    const link: Link = {
      id: claim.id,
      publicKey: await admission.chooseKey(claim),
      address: claim.address,
      peer,
      admit() {
        socket.off("data", count);
        stranger.release();
        dispatch = options.methods(link);
      },
    };
    const welcome = await admission.greet(link, greeting.token);
    if (welcome.status === "pending") stranger.keepWaiting();
    peer.beatEvery(heartbeatMs);
    return { ...welcome, hasRotated: welcome.status === "accepted" && link.publicKey === claim.nextKey };
  };
  let hasGreeted = false;
  const greetOnce = (): void => {
    if (hasGreeted) throw new UserError("A link says hello once.");
    hasGreeted = true;
  };
  const hangUp = (): void => void setImmediate(() => peer.close("its key is not accepted"));
  let dispatch = serve(GREETING, {
    async hello(greeting) {
      greetOnce();
      let welcome: Welcome | undefined;
      try {
        welcome = await hello(greeting);
        return { ...welcome, heartbeatMs, release: welcome.status === "accepted" ? release : undefined };
      } finally {
        if (welcome?.status !== "pending" && welcome?.status !== "accepted") hangUp();
      }
    },
    async inquire(greeting) {
      greetOnce();
      try {
        return await admission.inquire(checkClaim(greeting, socket), greeting.token);
      } finally {
        hangUp();
      }
    },
  });
  const inlet = new Inlet(ws);
  const peer: Peer = new Peer(gathering(webSocketChannel(ws, socket), socket), {
    dispatch: (method, params, incoming) => inlet.hold(incoming.bytes ?? 0, () => dispatch(method, params, incoming)),
    heartbeatMs: HEARTBEAT_MS,
    maxFrameBytes: maxFrameBytes(),
    maxBufferedBytes: 2 * maxFrameBytes(),
    maxIncoming: OPEN_REQUESTS,
    onFault: options.onFault,
  });
}

function explain(error: unknown, { host, port }: GatewayOptions): UserError {
  const advice =
    codeOf(error) === "EADDRINUSE"
      ? "Another program, perhaps Salt's master, has the port. Stop it, or set ret_port."
      : `Check the options interface and ret_port (${messageOf(error)}).`;
  return new UserError(`Cannot listen on ${host}:${port}. ${advice}`);
}

export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const { host, port, identity, log } = options;
  const strangers = new Strangers();
  const sockets = new Set<Socket>();
  const settings = { noServer: true, clientTracking: false, perMessageDeflate: false, maxPayload: maxFrameBytes() };
  const upgrader = new WebSocketServer({ ...settings, autoPong: false });
  const secure = () => ({ key: identity.pem, cert: identity.pem, minVersion: "TLSv1.3" as const });
  // Given as a list, the protocol is copied for each connection into a pooled buffer, and keeps the pool's 8 KiB alive.
  const ALPNCallback = ({ protocols }: { protocols: string[] }) => protocols.find((name) => name === "http/1.1");
  const web = https.createServer({ ...secure(), ALPNCallback, maxHeaderSize: 4096 });
  const server = doorway(web, log);
  web.maxRequestsPerSocket = 1;
  identity.onRotate(() => web.setSecureContext(secure()));
  const download = downloads(options.download, (error) => log.error(`A download failed: ${messageOf(error)}`));
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    strangers.add(socket);
    adaptHeap(sockets.size);
  });
  web.on("request", (request, response) => void download(request, response, strangers.find(request.socket)));
  web.on("upgrade", (request, socket: TLSSocket, head) => {
    const stranger = strangers.find(socket);
    if (!stranger || request.url !== MINION_PATH) socket.destroy();
    else upgrader.handleUpgrade(request, socket, head, (ws) => converse(ws, socket, stranger, options));
  });
  await new Promise<void>((resolve, reject) => {
    server.once("error", (error) => reject(explain(error, options))).listen({ host, port, backlog: 4096 }, resolve);
  });
  server.on("error", (error) => log.error(`A connection could not be taken: ${error.message}`));
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
