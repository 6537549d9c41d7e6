// The HTTP server. Import this file with `await import()`: a master that serves no HTTP does not load it.
import { getRequestListener } from "@hono/node-server";
import { UserError } from "../../shared/errors.ts";
import { fullHostName } from "../../shared/host/names.ts";
import { type Master, perMaster } from "../services.ts";
import { createApp } from "./app.ts";
import { listen } from "./listener.ts";
import { configuredSettings, isLoopback, loopbackSettings, type Settings } from "./settings.ts";

function urlOf({ tls, host, root_prefix }: Settings, port: number): string {
  const everywhere = host === "0.0.0.0" || host === "::";
  const name = everywhere ? fullHostName() : host.includes(":") ? `[${host}]` : host;
  return `${tls ? "https" : "http"}://${name}:${port}${root_prefix}`;
}

async function open(master: Master, port?: number): Promise<string> {
  const { config, log, stopping } = master;
  const configured = configuredSettings(config, log.warning);
  const settings = configured ?? loopbackSettings(config, port);
  const app = createApp(master, settings, { saltRoutes: Boolean(configured) });
  // `hostname` stands in for the header Host, which a balancer's check in HTTP/1.0 leaves out.
  const handle = getRequestListener(app.fetch, { overrideGlobalObjects: false, hostname: "localhost" });
  const listener = await listen(master, settings, handle);
  if (stopping.aborted) listener.close();
  else stopping.addEventListener("abort", listener.close);
  const url = urlOf(settings, listener.port);
  log.info(`${configured ? "The API" : "The dashboard"} is served at ${url}`);
  if (!settings.tls && !isLoopback(settings.host)) log.warning("disable_ssl is on: passwords and tokens go in clear.");
  if (settings.webhook_disable_auth)
    log.warning("webhook_disable_auth is on: anyone may fire webhooks. Use webhook_secret.");
  return url;
}

const served = perMaster((): { url?: Promise<string> } => ({}));

/**
 * Starts the server unless it runs, and gives its URL, with no slash at the end. Without `rest_cherrypy` it listens on
 * loopback, at `port` or any free one, and serves only `/ui/` and `/api/v1`. It ends with the master.
 */
export function serveApi(master: Master, port?: number): Promise<string> {
  const state = served(master);
  state.url ??= open(master, port).catch((error) => {
    state.url = undefined;
    throw error;
  });
  return state.url;
}

/** As the master starts. A faulty block or a port that is taken leaves the API off, and the minions are still served. */
export async function startApi(master: Master): Promise<void> {
  try {
    await serveApi(master);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    master.log.error(`The API and the dashboard are off. Mend this, and restart the master: ${error.message}`);
  }
}
