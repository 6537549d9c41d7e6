import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { Principal } from "../access/access.ts";
import type { Master } from "../services.ts";
import type { Settings } from "./settings.ts";

export interface ApiEnv {
  Bindings: HttpBindings;
  Variables: {
    /** With all rights. What is done for a client goes through `principal`. */
    master: Master;
    settings: Settings;
    /** The client's IP address. */
    address: string;
    /** Set by `principalOf`. */
    principal: Principal;
  };
}

export type ApiContext = Context<ApiEnv>;
