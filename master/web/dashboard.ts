// Serves the dashboard's files. They hold no data, so they need no sign-in.
import { gunzipSync } from "node:zlib";
import { type Context, Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { ASSETS } from "./assets.generated.ts";

/** Nothing inline and nothing from elsewhere. With no trusted types, the browser refuses to parse any text as HTML. */
const POLICY = [
  "default-src 'none'",
  ...["script", "style", "font", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

function send(c: Context, name: string): Response | Promise<Response> {
  const asset = Object.hasOwn(ASSETS, name) ? ASSETS[name] : undefined;
  if (!asset) return c.notFound();
  const headers = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": POLICY,
    "Content-Type": getMimeType(name) ?? "application/octet-stream",
    ETag: `W/"${asset.digest}"`,
    "Referrer-Policy": "no-referrer",
    Vary: "Accept-Encoding",
    "X-Content-Type-Options": "nosniff",
  };
  if (c.req.header("If-None-Match") === headers.ETag) return c.body(null, 304, headers);
  const gzipped = Buffer.from(asset.gzipped, "base64");
  if (!/\bgzip\b/.test(c.req.header("Accept-Encoding") ?? ""))
    return c.body(new Uint8Array(gunzipSync(gzipped)), 200, headers);
  return c.body(new Uint8Array(gzipped), 200, { ...headers, "Content-Encoding": "gzip" });
}

/** Its addresses are relative, so that it also works behind a proxy that adds a prefix. */
export const dashboard = new Hono()
  .get("/ui", (c) => c.redirect("ui/"))
  .get("/ui/", (c) => send(c, "index.html"))
  .get("/ui/:name", (c) => send(c, c.req.param("name")));
