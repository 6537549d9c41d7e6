// The TCP server in front of TLS.
import net from "node:net";
import type { Logger } from "../../shared/host/log.ts";
import { openFilesLimit } from "../../shared/host/open-files.ts";

/** Descriptors that minions may not take, so that the store, workers, served files and commands still get some. */
const RESERVED = 256;
const WARN_EVERY_MS = 60_000;

/** Without this, Node closes what it has no descriptor for and says nothing. */
function keepReserve(server: net.Server, log: Logger): void {
  const limit = openFilesLimit();
  server.maxConnections = limit - Math.min(RESERVED, limit >> 1);
  let warned = Number.NEGATIVE_INFINITY;
  server.on("drop", () => {
    if (performance.now() - warned < WARN_EVERY_MS) return;
    warned = performance.now();
    log.error(
      `Minions are being turned away: the limit of ${limit} open files leaves room for ${server.maxConnections} ` +
        "connections. Raise it (LimitNOFILE in the unit, or ulimit -n) and restart the master.",
    );
  });
}

/**
 * Hands a socket to `secure` once its first bytes are here. Node then sizes the TLS read buffer by those bytes. Given a
 * silent socket it takes 64 KiB, for as long as the connection lasts.
 */
export function doorway(secure: net.Server, log: Logger): net.Server {
  const server = net.createServer({ noDelay: true }, (socket) => {
    socket.on("error", ignore).once("readable", () => {
      if (socket.readableLength > 0) secure.emit("connection", socket);
      else socket.destroy();
    });
  });
  keepReserve(server, log);
  return server;
}

/** A socket closes after an error, and that is all that matters here. */
function ignore(): void {}
