import fs from "node:fs";
import type { Config } from "../../shared/config/config.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { serveLocally } from "../../shared/protocol/local-server.ts";
import { checkParams } from "../../shared/protocol/methods.ts";
import type { Dispatch, PeerOptions } from "../../shared/protocol/peer.ts";
import { control } from "../modules.generated.ts";
import type { Master } from "../services.ts";
import { controlAddress, controlSocketPath } from "./client.ts";
import type { ControlMethod } from "./method.ts";

export function controlMethods(master: () => Master): Dispatch {
  const methods = new Catalogue<ControlMethod<unknown>>("control method", control);
  return async (name, params, incoming) => {
    const method = methods.peek(name) ?? (await methods.get(name));
    return method.run(checkParams(name, method.args, params), master(), incoming);
  };
}

/** Call it only while holding the store's lock: it replaces the socket that an earlier master left. Gives its `close`. */
export async function openControlSocket(config: Config, options: PeerOptions): Promise<() => void> {
  const file = controlSocketPath(config);
  const close = await serveLocally(file, () => controlAddress(config), options);
  fs.chmodSync(file, 0o600);
  return () => close("the master is stopping");
}
