// Salt's routes.
import { Hono } from "hono";
import { setSessionCookie, signIn } from "../auth.ts";
import type { ApiEnv } from "../context.ts";

export const saltRoutes = (): Hono<ApiEnv> =>
  new Hono<ApiEnv>().post("/login", async (c) => {
    const session = await signIn(c, await c.req.json());
    setSessionCookie(c, session);
    c.header("X-Auth-Token", session.token);
    return c.json({ return: [{ token: session.token }] });
  });
