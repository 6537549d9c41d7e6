// What the commands that talk to the daemon share.
import os from "node:os";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { LinkClosedError } from "../../shared/protocol/peer.ts";
import { connectControl } from "../control/client.ts";
import type { Control } from "../control/method.ts";

/** Who is at the keyboard, as job listings name them. */
export function operator(): string {
  if (process.env.SUDO_USER) return `sudo_${process.env.SUDO_USER}`;
  try {
    return os.userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

/** Connects, does the work, and hangs up. `advice` says what to do about work that is cut off, by Ctrl-C too. */
export async function withDaemon<T>(
  config: Config,
  work: (daemon: Control) => Promise<T>,
  advice: () => string = () => "",
): Promise<T> {
  const daemon = await connectControl(config);
  const interrupted = (): never => {
    process.stderr.write(`\nInterrupted. ${advice()}`.trimEnd().concat("\n"));
    process.exit(130);
  };
  process.once("SIGINT", interrupted);
  try {
    return await work(daemon);
  } catch (error) {
    if (!(error instanceof LinkClosedError)) throw error;
    throw new UserError(`The master stopped before it had answered. ${advice()}`.trimEnd());
  } finally {
    process.off("SIGINT", interrupted);
    daemon.close();
  }
}
