// Salt's routes.
import { Hono } from "hono";
import { principalOf } from "../auth.ts";
import type { ApiContext, ApiEnv } from "../context.ts";
import { failureOf, HttpError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { Traffic } from "../traffic.ts";
import { streamEvents } from "./events.ts";
import { serveFiles } from "./files.ts";
import { takeHook } from "./hook.ts";
import { CLIENTS, readLowstates, runLowstates, senderOf } from "./lowstate.ts";
import { answer, checkAccept } from "./media.ts";
import { askToLogIn, logIn, logOut, makeTokens } from "./sessions.ts";
import { listJobs, makeKey, showJob, showKeys, showMinions, startJobs } from "./shortcuts.ts";

type Handler = (c: ApiContext) => Response | Promise<Response>;
type Methods = { readonly GET?: Handler; readonly POST?: Handler };

const welcome: Handler = (c) => answer(c, { return: "Welcome", clients: [...CLIENTS.keys()].sort() });

const runInSession: Handler = async (c) => {
  await principalOf(c);
  return answer(c, { return: await runLowstates(c, await readLowstates(c)) });
};

const run: Handler = async (c) =>
  answer(c, { return: await runLowstates(c, await readLowstates(c), (low) => senderOf(c, low)) });

const showStats =
  (traffic: Traffic): Handler =>
  async (c) => {
    if (!c.var.settings.stats_disable_auth) await principalOf(c);
    return answer(c, { "CherryPy Applications": traffic.statistics() });
  };

const WITH_SESSIONS: Record<string, Methods> = {
  "/login": { GET: askToLogIn, POST: logIn },
  "/logout": { POST: logOut },
  "/minions": { GET: showMinions, POST: startJobs },
  "/minions/:id": { GET: showMinions },
  "/jobs": { GET: listJobs },
  "/jobs/:id": { GET: showJob },
};

const ALWAYS: Record<string, Methods> = {
  "": { GET: welcome, POST: runInSession },
  "/token": { POST: makeTokens },
  "/run": { POST: run },
  "/keys": { GET: showKeys, POST: makeKey },
  "/keys/:id": { GET: showKeys },
  "/events": { GET: streamEvents },
};

/** These answer in types of their own, whatever is asked for. */
const UNNEGOTIATED = new Set<Handler>([makeKey, streamEvents, takeHook]);

function dispatch({ GET, POST }: Methods): Handler {
  const allowed = [GET && "GET, HEAD", POST && "POST"].filter(Boolean).join(", ");
  return (c) => {
    c.header("Allow", allowed);
    const handler = c.req.method === "POST" ? POST : ["GET", "HEAD"].includes(c.req.method) && GET;
    if (!handler) throw new HttpError(405, `This path takes ${allowed}.`);
    if (!UNNEGOTIATED.has(handler)) checkAccept(c);
    return handler(c);
  };
}

/** Its paths include `root_prefix`. Each works with a slash at the end too. */
export function saltRoutes(settings: Settings, traffic: Traffic): Hono<ApiEnv> {
  const routes = new Hono<ApiEnv>().onError((error, c) => {
    const failure = failureOf(error, c);
    // Salt's clients know a refusal by 401.
    const status = failure.status === 403 ? 401 : failure.status;
    return answer(c, { status, return: failure.message }, status);
  });
  serveFiles(routes, settings);
  routes.all(`${settings.root_prefix}${settings.webhook_url}/*`, dispatch({ POST: takeHook }));
  const table = { ...ALWAYS, ...(settings.enable_sessions && WITH_SESSIONS), "/stats": { GET: showStats(traffic) } };
  for (const [path, methods] of Object.entries(table)) {
    const whole = settings.root_prefix + path;
    for (const spelling of [whole, `${whole}/`].filter(Boolean)) routes.all(spelling, dispatch(methods));
  }
  return routes;
}
