// What every request passes through, and where each set of routes is mounted.
import { Hono } from "hono";
import type { Master } from "../services.ts";
import { dashboard } from "../web/dashboard.ts";
import { addressOf, isAmong } from "./addresses.ts";
import { limitBody } from "./body-limit.ts";
import type { ApiEnv } from "./context.ts";
import { answerError, HttpError } from "./errors.ts";
import { refuseStrangers, shareWith } from "./origins.ts";
import { saltRoutes } from "./salt/salt.ts";
import type { Settings } from "./settings.ts";
import { Traffic } from "./traffic.ts";
import { v1 } from "./v1/v1.ts";

export function createApp(master: Master, settings: Settings, offers: { saltRoutes: boolean }): Hono<ApiEnv> {
  const { authorized_ips, cors_origin } = settings;
  const app = new Hono<ApiEnv>().onError(answerError);
  app.notFound((c) => answerError(new HttpError(404, `There is no ${c.req.method} ${c.req.path}.`), c));
  const traffic = new Traffic(master, settings);
  app.use(traffic.watch, (c, next) => {
    c.set("master", master);
    c.set("settings", settings);
    c.set("address", addressOf(c.env.incoming, settings.trusted_proxies));
    c.header("Cache-Control", "no-store");
    c.header("X-Content-Type-Options", "nosniff");
    if (authorized_ips.length && !isAmong(c.var.address, authorized_ips)) throw new HttpError(403, "Bad IP");
    return next();
  });
  if (cors_origin.length) app.use(shareWith(cors_origin));
  app.use(refuseStrangers, limitBody);
  const root = app.basePath(settings.root_prefix || "/");
  root.route("/api/v1", v1);
  root.route("/", dashboard);
  if (offers.saltRoutes) app.route("/", saltRoutes(settings, traffic));
  return app;
}
