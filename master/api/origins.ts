// What pages of other origins may do. A browser says where a request comes from; other clients have no one to deceive.
import type { MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import type { ApiContext, ApiEnv } from "./context.ts";
import { HttpError } from "./errors.ts";

/** Whether a browser sent it for a page that is neither ours nor named in `cors_origin`. */
export function isFromStranger(c: ApiContext): boolean {
  const [site, origin] = [c.req.header("Sec-Fetch-Site"), c.req.header("Origin")];
  if (origin && c.var.settings.cors_origin.includes(origin)) return false;
  if (site) return site !== "same-origin" && site !== "none";
  return origin !== undefined && !(URL.canParse(origin) && new URL(origin).host === c.req.header("Host"));
}

/** Stops another site's forms, also on routes that take no cookie, such as signing in. */
export const refuseStrangers: MiddlewareHandler<ApiEnv> = (c, next) => {
  const reads = c.req.method === "GET" || c.req.method === "HEAD";
  if (reads || !isFromStranger(c) || c.var.settings.cors_origin.includes("*")) return next();
  throw new HttpError(403, "This request came from a page of another origin. To allow that, list it in cors_origin.");
};

/** Cookies are shared only with origins that are named: `*` serves pages that hold a token. */
export const shareWith = (origins: readonly string[]): MiddlewareHandler<ApiEnv> =>
  cors({
    origin: origins.includes("*") ? "*" : [...origins],
    credentials: !origins.includes("*"),
    allowMethods: ["GET", "POST", "PUT", "DELETE"],
    allowHeaders: [
      "Authorization",
      "Content-Type",
      "Idempotency-Key",
      "Last-Event-ID",
      "X-Auth-Token",
      "X-CSRF-Token",
      "X-Requested-With",
    ],
    exposeHeaders: ["X-Auth-Token"],
    maxAge: 1400,
  });
