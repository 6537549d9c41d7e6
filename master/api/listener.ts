// The API's port, with its TLS and its bounds on slow and idle clients.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import type { AddressInfo, Socket } from "node:net";
import tls from "node:tls";
import type { Config } from "../../shared/config/config.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Master } from "../services.ts";
import { type Settings, settingError } from "./settings.ts";

/** Longer than a balancer keeps an idle connection by default, so that it is not we who close one that it is reusing. */
const KEEP_ALIVE_MS = 65_000;

export interface Listener {
  readonly port: number;
  close(): void;
}

/** Throws unless the files hold a certificate and its key. */
function readCertificate(config: Config, settings: Settings): tls.SecureContextOptions {
  const read = (name: "ssl_crt" | "ssl_key" | "ssl_chain"): string => {
    try {
      return settings[name] ? fs.readFileSync(settings[name], "utf8").replace(/^\uFEFF/, "") : "";
    } catch (error) {
      throw settingError(config, `'${name}' cannot be read: ${messageOf(error)}.`);
    }
  };
  const options = { cert: `${read("ssl_crt")}\n${read("ssl_chain")}`, key: read("ssl_key") };
  try {
    tls.createSecureContext(options);
  } catch (error) {
    const wanted = "ssl_crt and ssl_key must be a PEM certificate and its key, with no passphrase";
    throw settingError(config, `${wanted} (${messageOf(error)}).`);
  }
  return options;
}

/** Takes up renewed files as a client connects. While they do not fit together, the old certificate stays. */
function followCertificate(server: https.Server, { config, log }: Master, settings: Settings): void {
  const files = [settings.ssl_crt, settings.ssl_key, settings.ssl_chain];
  const version = (): string =>
    files.map((file) => file && fs.statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
  let known = version();
  server.prependListener("connection", () => {
    try {
      const [before, now] = [known, version()];
      known = now;
      if (now !== before) server.setSecureContext(readCertificate(config, settings));
    } catch (error) {
      log.warning(`The API keeps its old certificate. ${messageOf(error)}`);
    }
  });
}

/** Node's `closeAllConnections` spares one in its TLS handshake, which a master that has stopped would then serve. */
function closerOf(server: http.Server): () => void {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });
  return () => {
    server.close().closeAllConnections();
    for (const socket of sockets) socket.destroy();
  };
}

export async function listen(master: Master, settings: Settings, handle: http.RequestListener): Promise<Listener> {
  const { config, log } = master;
  const { host, port, socket_queue_size: backlog } = settings;
  const patience = settings.request_timeout * 1000;
  const bounds = {
    requestTimeout: patience,
    headersTimeout: patience,
    keepAliveTimeout: KEEP_ALIVE_MS,
    connectionsCheckingInterval: patience / 4,
  };
  const server = settings.tls
    ? https.createServer({ ...bounds, ...readCertificate(config, settings), handshakeTimeout: patience }, handle)
    : http.createServer(bounds, handle);
  if (server instanceof https.Server) followCertificate(server, master, settings);
  server.maxConnections = settings.max_connections;
  // A client may wait as long as its job takes, but not leave an answer unread.
  server.setTimeout(patience);
  server.on("request", (_, response: http.ServerResponse) =>
    response.on("timeout", (socket: Socket) =>
      socket.writableLength ? socket.destroy() : socket.setTimeout(patience),
    ),
  );
  await once(server.listen({ host, port, backlog }), "listening").catch((error) => {
    throw settingError(config, `check host and port: ${messageOf(error)}.`);
  });
  server.on("error", (error) => log.error(`A connection to the API could not be taken: ${error.message}`));
  return { port: (server.address() as AddressInfo).port, close: closerOf(server) };
}
