// The command line's way to the daemon: a Unix socket in a folder that only the daemon's user can enter.
import net from "node:net";
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { codeOf, UnknownFunctionError, UserError } from "../../shared/errors.ts";
import { socketAddress } from "../../shared/host/socket-address.ts";
import { streamChannel } from "../../shared/protocol/channel.ts";
import { Peer } from "../../shared/protocol/peer.ts";
import type { Control } from "./method.ts";

export class MasterNotRunningError extends UserError {}

export const controlSocketPath = (config: Config): string => path.join(ownFolder(config, "run"), "control.sock");

export const controlAddress = (config: Config): string => socketAddress(controlSocketPath(config));

function explain(error: unknown, file: string): unknown {
  if (codeOf(error) === "EACCES") return new UserError(`No permission to open ${file}. Run this as the master's user.`);
  if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ECONNREFUSED") return error;
  return new MasterNotRunningError(
    `The master is not running: nothing answers at ${file}. Start it with 'master serve'.`,
  );
}

function explainUnknown(error: unknown, method: string): never {
  if (!(error instanceof UnknownFunctionError && error.message.includes(`control method '${method}'`))) throw error;
  throw new UserError("The running master is of another release than this command, and cannot do this. Restart it.");
}

/** Close it when done, or the process will not end. */
export async function connectControl(config: Config): Promise<Control & { close(): void }> {
  const socket = await new Promise<net.Socket>((resolve, reject) => {
    const opening = net.connect(controlAddress(config), () => resolve(opening)).once("error", reject);
  }).catch((error) => {
    throw explain(error, controlSocketPath(config));
  });
  const peer = new Peer(streamChannel(socket, socket), {
    dispatch: (method, text) => method === "notice" && process.stderr.write(`${text}\n`),
  });
  const call: Peer["request"] = (method, ...rest) =>
    peer.request(method, ...rest).catch((error) => explainUnknown(error, method));
  return { call: call as Control["call"], close: () => peer.close() };
}
