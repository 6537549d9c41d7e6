// A site's own pages, such as SaltGUI: the settings `app`, `static` and `favicon`.
import { type ServeStaticOptions, serveStatic } from "@hono/node-server/serve-static";
import type { Hono, MiddlewareHandler } from "hono";
import { etag } from "hono/etag";
import type { ApiEnv } from "../context.ts";
import type { Settings } from "../settings.ts";
import { preferred } from "./media.ts";

/** Files are sent whole: the library fails on a range that starts past the end. */
function filesAt(options: ServeStaticOptions): MiddlewareHandler {
  const serve = serveStatic(options);
  return (c, next) => {
    c.header("Cache-Control", "no-cache");
    c.req.raw.headers.delete("Range");
    return serve(c, next);
  };
}

/** As in Salt, a browser that opens any other path gets `app` too. Without `app` it is sent to the dashboard. */
export function serveFiles(routes: Hono<ApiEnv>, settings: Settings): void {
  const { root_prefix: root, app, favicon } = settings;
  const [staticPath, appPath] = [root + settings.static_path, root + settings.app_path];
  const page: MiddlewareHandler = app ? filesAt({ path: app }) : async (c) => c.redirect(`${root}/ui/`);
  if (settings.static) {
    const folder = filesAt({ root: settings.static, rewriteRequestPath: (path) => path.slice(staticPath.length) });
    routes.get(`${staticPath}/*`, etag(), folder, (c) => c.notFound());
  }
  if (favicon) routes.get(`${root}/favicon.ico`, etag(), filesAt({ path: favicon }));
  routes.get(`${appPath}/*`, page);
  routes.get(`${root}/*`, (c, next) => {
    const path = c.req.path.slice(root.length);
    const isOurs = app ? /^\/(ui|api\/v1)\//.test(path) : path.length > 1;
    return !isOurs && preferred(c, ["application/json", "text/html"]) === "text/html" ? page(c, next) : next();
  });
}
