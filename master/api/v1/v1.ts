// Our own routes. Their paths are below /api/v1.
import { Hono } from "hono";
import type { ApiEnv } from "../context.ts";

export const v1 = new Hono<ApiEnv>();
