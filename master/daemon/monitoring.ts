// `/metrics` and `/health`, over plain HTTP.
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Daemon } from "./assemble.ts";
import { metricsOf } from "./metrics.ts";

const PATIENCE_MS = 5000;
const MOST_CONNECTIONS = 64;

async function healthOf({ store }: Daemon): Promise<string> {
  await store.read((db) => db.selectFrom("events").select("sequence").limit(1).execute());
  return "ok\n";
}

const PAGES = new Map([
  ["/metrics", metricsOf],
  ["/health", healthOf],
]);

async function answer(master: Daemon, { method, url = "" }: http.IncomingMessage): Promise<[number, string]> {
  const page = PAGES.get(url.split("?")[0] ?? "");
  if (!page) return [404, "There are /metrics and /health.\n"];
  if (method !== "GET" && method !== "HEAD") return [405, "Use GET.\n"];
  const done = new AbortController();
  try {
    const text = await Promise.race([page(master), sleep(PATIENCE_MS, undefined, { signal: done.signal })]);
    return text === undefined ? [503, "The store does not answer.\n"] : [200, text];
  } catch (error) {
    // The reader has not proved who it is, so the cause goes to the log alone.
    master.log.error(`The store could not be read for monitoring: ${messageOf(error)}`);
    return [503, "The store cannot be read. See the master's log.\n"];
  } finally {
    done.abort();
  }
}

/** Gives the way to close it. */
export async function openMonitoring(master: Daemon, host: string, port: number): Promise<() => void> {
  const server = http.createServer({ requestTimeout: 10_000, headersTimeout: 10_000 }, async (request, response) => {
    const [status, text] = await answer(master, request);
    response.writeHead(status, { "content-type": "text/plain; version=0.0.4; charset=utf-8", allow: "GET, HEAD" });
    response.end(text);
  });
  server.maxConnections = MOST_CONNECTIONS;
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen({ host, port }, resolve)).catch(
    (error) => {
      throw new UserError(
        `Cannot serve metrics on ${host}:${port}. Check metrics_interface and metrics_port (${messageOf(error)}).`,
      );
    },
  );
  server.on("error", (error) => master.log.error(`A connection for metrics could not be taken: ${error.message}`));
  return () => server.close().closeAllConnections();
}
