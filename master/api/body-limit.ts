// `max_request_body_size`. Hono's own limit needs the adapter to replace the process's `Request` and `Response`.
import type { MiddlewareHandler } from "hono";
import type { ApiEnv } from "./context.ts";
import { HttpError } from "./errors.ts";

export const limitBody: MiddlewareHandler<ApiEnv> = async (c, next) => {
  const { incoming } = c.env;
  const most = c.var.settings.max_request_body_size;
  const check = (size: number): void => {
    if (size <= most) return;
    throw new HttpError(413, `The body is larger than max_request_body_size, which is ${most} bytes.`);
  };
  check(Number(incoming.headers["content-length"] ?? 0));
  if (incoming.headers["transfer-encoding"]) {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      check(size);
      chunks.push(chunk);
    }
    // The adapter takes the body from here.
    Object.assign(incoming, { rawBody: Buffer.concat(chunks) });
  }
  await next();
};
