// `/metrics` and `/health`, over plain HTTP.
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Daemon } from "./assemble.ts";
import { healthCheck } from "./health.ts";
import { metricsOf } from "./metrics.ts";

const PATIENCE_MS = 5000;
const MOST_CONNECTIONS = 64;

type Pages = ReadonlyMap<string, () => Promise<string>>;

function pagesOf(master: Daemon): Pages {
  const check = healthCheck(master.store);
  return new Map([
    ["/metrics", () => metricsOf(master)],
    ["/health", () => check().then(() => "ok\n")],
  ]);
}

async function answer(
  master: Daemon,
  pages: Pages,
  { method, url = "" }: http.IncomingMessage,
): Promise<[number, string]> {
  const page = pages.get(url.split("?")[0] ?? "");
  if (!page) return [404, "There are /metrics and /health.\n"];
  if (method !== "GET" && method !== "HEAD") return [405, "Use GET.\n"];
  const done = new AbortController();
  try {
    const text = await Promise.race([page(), sleep(PATIENCE_MS, undefined, { signal: done.signal })]);
    return text === undefined ? [503, "The store does not answer.\n"] : [200, text];
  } catch (error) {
    // The reader has not proved who it is, so the cause goes to the log alone.
    master.log.error(`The store failed a request for monitoring: ${messageOf(error)}`);
    return [503, "The store cannot be read or written. See the master's log.\n"];
  } finally {
    done.abort();
  }
}

/** Gives the way to close it. */
export async function openMonitoring(master: Daemon, host: string, port: number): Promise<() => void> {
  const pages = pagesOf(master);
  const server = http.createServer({ requestTimeout: 10_000, headersTimeout: 10_000 }, async (request, response) => {
    const [status, text] = await answer(master, pages, request);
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
