import net from "node:net";
import type { Config } from "../shared/config/config.ts";
import { UserError } from "../shared/errors.ts";
import { fullHostName } from "../shared/host/names.ts";
import { masterOptions } from "./master.options.ts";

/** HOST:PORT, by which a new minion reaches this master. `given` is the user's word, with or without a port. */
export function publicAddress(config: Config, given?: string): string {
  const { interface: listening, ret_port } = masterOptions.read(config);
  const host = given ?? (["0.0.0.0", "::"].includes(listening) ? fullHostName() : listening);
  if (net.isIPv6(host)) return `[${host}]:${ret_port}`;
  const [, name, port = ret_port] = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(host) ?? [];
  if (!name) throw new UserError(`The master's address must be HOST or HOST:PORT, not '${host}'.`);
  return `${name}:${port}`;
}
