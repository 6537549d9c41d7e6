// Our own routes. Their paths are below /api/v1.
import { Hono } from "hono";
import { principalOf } from "../auth.ts";
import type { ApiContext, ApiEnv } from "../context.ts";
import { eventStream, type Message } from "../stream.ts";
import type { Handler, Stream } from "./handler.ts";
import * as events from "./handlers/events.ts";
import * as jobs from "./handlers/jobs.ts";
import * as keys from "./handlers/keys.ts";
import * as minions from "./handlers/minions.ts";
import * as orchestrations from "./handlers/orchestrations.ts";
import * as reactions from "./handlers/reactions.ts";
import * as runs from "./handlers/runs.ts";
import * as session from "./handlers/session.ts";
import { bodyOf, checkCsrf, queryOf } from "./request.ts";
import { ROUTES, type Route, type RouteName } from "./shapes/routes.ts";

const HANDLERS: { readonly [Name in RouteName]: Handler<Name> } = {
  ...{ ...session, ...orchestrations, ...runs, ...minions },
  ...{ ...keys, ...jobs, ...events, ...reactions },
};

async function* messagesOf(stream: Stream<unknown>, signal: AbortSignal): AsyncIterable<Message> {
  for await (const { id, data, last } of stream(signal)) {
    yield { id, data: JSON.stringify(data) };
    if (last) yield { event: "end", data: "{}" };
  }
}

async function serve(c: ApiContext, name: RouteName, route: Route): Promise<Response> {
  const principal = route.open ? undefined : await principalOf(c);
  if (principal) checkCsrf(c, route, principal);
  const request = { c, master: c.var.master, principal, id: c.req.param("id") };
  const handler = HANDLERS[name] as (request: unknown) => Promise<object>;
  const answer = await handler({ ...request, query: queryOf(c, route), body: await bodyOf(c, route) });
  return route.stream ? eventStream(c, (signal) => messagesOf(answer as Stream<unknown>, signal)) : c.json(answer);
}

export const v1 = new Hono<ApiEnv>();

for (const [name, route] of Object.entries(ROUTES) as [RouteName, Route][]) {
  v1.on(route.method, route.path.replace("{id}", ":id"), (c) => serve(c, name, route));
}

v1.get("/openapi.json", async (c) => c.json((await import("./openapi.ts")).openApi(c.var.settings.root_prefix)));
