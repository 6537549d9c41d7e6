// The port that minions dial. Until its key is accepted a peer is a stranger, which may say one `hello`.
import { createPublicKey, verify } from "node:crypto";
import https from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { type WebSocket, WebSocketServer } from "ws";
import { version as release } from "../../package.json";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { webSocketChannel } from "../../shared/protocol/channel.ts";
import { proofText } from "../../shared/protocol/identity.ts";
import {
  GREETING,
  HEARTBEAT_MS,
  isMinionId,
  type KeyStatus,
  MAX_FRAME_BYTES,
  MINION_PATH,
  PROTOCOL_VERSION,
} from "../../shared/protocol/messages.ts";
import { type ParamsOf, serve } from "../../shared/protocol/methods.ts";
import { type Dispatch, Peer } from "../../shared/protocol/peer.ts";
import type { Link } from "./links.ts";
import { type Stranger, Strangers } from "./strangers.ts";

export interface GatewayOptions {
  readonly host: string;
  readonly port: number;
  readonly heartbeatMs: number;
  readonly pem: string;
  readonly log: Logger;
  /** Decides about a link whose key is proved, and admits it now or later if the key is accepted. */
  greet(link: Link): Promise<KeyStatus>;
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

function checkHello({ version, id, publicKey, proof }: ParamsOf<typeof GREETING.hello>, socket: TLSSocket): void {
  if (version > PROTOCOL_VERSION) {
    throw new UserError(
      `This minion is newer than its master: it speaks protocol ${version}, and the master (${release}) up to ${PROTOCOL_VERSION}. Upgrade the master first.`,
    );
  }
  if (!isMinionId(id)) {
    throw new UserError("A minion's id may not start with a dot, or hold control characters or any of / \\ , * ? [ ].");
  }
  const x = Buffer.from(publicKey).toString("base64url");
  const key = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  if (!verify(null, proofText(socket, id), key, proof)) {
    throw new UserError("The proof of the key is not valid. Anything between minion and master must pass TLS through.");
  }
}

function converse(ws: WebSocket, socket: TLSSocket, stranger: Stranger, options: GatewayOptions): void {
  let received = 0;
  const count = (chunk: Buffer): void => {
    received += chunk.length;
    if (received > STRANGER_BYTES) socket.destroy();
  };
  socket.prependListener("data", count);

  let hasGreeted = false;
  const hello = async (greeting: ParamsOf<typeof GREETING.hello>): Promise<KeyStatus> => {
    checkHello(greeting, socket);
    const link: Link = {
      id: greeting.id,
      publicKey: Buffer.from(greeting.publicKey).toString("base64"),
      address: socket.remoteAddress?.replace(/^::ffff:/, "") ?? "",
      peer,
      admit() {
        socket.off("data", count);
        stranger.release();
        dispatch = options.methods(link);
      },
    };
    return options.greet(link);
  };
  let dispatch = serve(GREETING, {
    async hello(greeting) {
      if (hasGreeted) throw new UserError("A link says hello once.");
      hasGreeted = true;
      let status: KeyStatus | undefined;
      try {
        status = await hello(greeting);
        if (status === "pending") stranger.keepWaiting();
        const { heartbeatMs } = options;
        peer.beatEvery(heartbeatMs);
        return { status, heartbeatMs, release: status === "accepted" ? release : undefined };
      } finally {
        if (status !== "pending" && status !== "accepted") setImmediate(() => peer.close("its key is not accepted"));
      }
    },
  });
  const peer: Peer = new Peer(webSocketChannel(ws, socket), {
    dispatch: (...request) => dispatch(...request),
    heartbeatMs: HEARTBEAT_MS,
    maxFrameBytes: MAX_FRAME_BYTES,
    maxBufferedBytes: 2 * MAX_FRAME_BYTES,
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
  const { host, port, pem, log } = options;
  const strangers = new Strangers();
  const sockets = new Set<Socket>();
  const settings = { noServer: true, clientTracking: false, perMessageDeflate: false, maxPayload: MAX_FRAME_BYTES };
  const upgrader = new WebSocketServer(settings);
  const server = https.createServer({ key: pem, cert: pem, minVersion: "TLSv1.3", maxHeaderSize: 4096 });
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    strangers.add(socket);
  });
  server.on("request", (_request, response) => response.writeHead(404, { connection: "close" }).end());
  server.on("upgrade", (request, socket: TLSSocket, head) => {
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
