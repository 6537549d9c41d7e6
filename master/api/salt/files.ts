// A site's own pages, such as SaltGUI: the settings `app`, `static` and `favicon`.
import { serveStatic } from "@hono/node-server/serve-static";
import type { Hono, MiddlewareHandler } from "hono";
import { etag } from "hono/etag";
import type { ApiEnv } from "../context.ts";
import type { Settings } from "../settings.ts";
import { preferred } from "./media.ts";

const askEachTime: MiddlewareHandler = (c, next) => {
  c.header("Cache-Control", "no-cache");
  return next();
};

/** As in Salt, a browser that opens any other path gets `app` too. Without `app` it is sent to the dashboard. */
export function serveFiles(routes: Hono<ApiEnv>, settings: Settings): void {
  const { root_prefix: root, app, favicon } = settings;
  const [staticPath, appPath] = [root + settings.static_path, root + settings.app_path];
  const page: MiddlewareHandler = app ? serveStatic({ path: app }) : async (c) => c.redirect(`${root}/ui/`);
  if (settings.static) {
    const folder = serveStatic({ root: settings.static, rewriteRequestPath: (path) => path.slice(staticPath.length) });
    routes.get(`${staticPath}/*`, askEachTime, etag(), folder, (c) => c.notFound());
  }
  if (favicon) routes.get(`${root}/favicon.ico`, askEachTime, etag(), serveStatic({ path: favicon }));
  routes.get(`${appPath}/*`, page);
  routes.get(`${root}/*`, (c, next) => {
    const path = c.req.path.slice(root.length);
    const isOurs = app ? /^\/(ui|api\/v1)\//.test(path) : path.length > 1;
    return !isOurs && preferred(c, ["application/json", "text/html"]) === "text/html" ? page(c, next) : next();
  });
}
