// What every request passes through, and where each set of routes is mounted.
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Master } from "../services.ts";
import { dashboard } from "../web/dashboard.ts";
import { addressOf, isAmong } from "./addresses.ts";
import type { ApiEnv } from "./context.ts";
import { answerError, HttpError } from "./errors.ts";
import { refuseStrangers, shareWith } from "./origins.ts";
import { saltRoutes } from "./salt/salt.ts";
import type { Settings } from "./settings.ts";
import { v1 } from "./v1/v1.ts";

export function createApp(master: Master, settings: Settings, offers: { saltRoutes: boolean }): Hono<ApiEnv> {
  const { authorized_ips, cors_origin, max_request_body_size: maxSize } = settings;
  const app = new Hono<ApiEnv>().onError(answerError);
  app.notFound((c) => answerError(new HttpError(404, `There is no ${c.req.method} ${c.req.path}.`), c));
  app.use((c, next) => {
    c.set("master", master);
    c.set("settings", settings);
    c.set("address", addressOf(c.env.incoming, settings.trusted_proxies));
    c.header("Cache-Control", "no-store");
    c.header("X-Content-Type-Options", "nosniff");
    if (authorized_ips.length && !isAmong(c.var.address, authorized_ips)) throw new HttpError(403, "Bad IP");
    return next();
  });
  if (cors_origin.length) app.use(shareWith(cors_origin));
  app.use(
    refuseStrangers,
    bodyLimit({
      maxSize,
      onError() {
        throw new HttpError(413, `The body is larger than max_request_body_size, which is ${maxSize} bytes.`);
      },
    }),
  );
  const root = app.basePath(settings.root_prefix || "/");
  root.route("/api/v1", v1);
  root.route("/", dashboard);
  if (offers.saltRoutes) root.route("/", saltRoutes());
  return app;
}
