// The flags of a daemon's command, and going to the background for init scripts.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../config/config.ts";
import { UserError } from "../errors.ts";
import { replaceFile } from "../host/atomic.ts";
import { ownCommand } from "../host/executable.ts";
import { type Flags, refused, toggle, valued } from "./command.ts";

export const DAEMON_FLAGS = {
  daemon: toggle("-d, --daemon", "Go to the background once it has started"),
  pidFile: valued("--pid-file <file>", "Keep the process id in this file"),
  user: refused("-u, --user <name>", "The daemon runs as whoever starts it: set User= in its unit."),
};

/** Set for the child that stays, which gets the same command line as its parent. */
const IN_BACKGROUND = "SALTERN_IN_BACKGROUND";

const isChild = process.env[IN_BACKGROUND] !== undefined;

/** For a process that takes over from this daemon, and so is in the background if this one is. */
export const backgroundEnvironment = (): NodeJS.ProcessEnv => (isChild ? { [IN_BACKGROUND]: "1" } : {});

const outputFile = ({ root, role, id, isProxy }: Config): string =>
  path.join(root, "var/log/saltern", `${isProxy ? `proxy-${id}` : role}.log`);

/** Returns when the child has started. If it ends first, what it said is the error. */
async function startChild(config: Config): Promise<void> {
  const { spawn } = await import("node:child_process");
  const file = outputFile(config);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const log = fs.openSync(file, "a", 0o640);
  const before = fs.fstatSync(log).size;
  const [program, ...words] = ownCommand();
  const child = spawn(program, [...words, ...process.argv.slice(2)], {
    argv0: process.argv0,
    env: { ...process.env, [IN_BACKGROUND]: "1" },
    detached: true,
    stdio: ["ignore", log, log, "ipc"],
  });
  await new Promise((resolve, reject) => {
    child.once("message", resolve).once("error", reject);
    child.once("exit", () =>
      reject(new UserError(`It did not start. ${fs.readFileSync(file).subarray(before)}`.trim())),
    );
  });
  child.disconnect();
  child.unref();
}

/** Runs `serve` here, or with -d in a child. It calls `started` once it holds its locks and listens. */
export async function runDaemon(
  config: Config,
  { daemon, pidFile }: Flags<typeof DAEMON_FLAGS>,
  serve: (config: Config, started: () => void) => Promise<void>,
): Promise<void> {
  delete process.env[IN_BACKGROUND];
  if (daemon && !isChild) return startChild(config);
  await serve(isChild ? { ...config, stderrFile: outputFile(config) } : config, () => {
    if (pidFile) {
      replaceFile(pidFile, `${process.pid}\n`, { makeFolders: true });
      process.once("exit", () => fs.rmSync(pidFile, { force: true }));
    }
    if (isChild) process.send?.("started");
  });
}
