// How a program starts itself again as a worker, and how it knows that it is one.
import { isSingleFile } from "../host/executable.ts";

const WORKER_WORD = "--saltern-worker";
const OWN_NODE_OPTIONS = "SALTERN_NODE_OPTIONS";

export const isWorker = (args: readonly string[]): boolean => args[0] === WORKER_WORD;

const PROXY_WORD = "proxy";
let workerWords = [WORKER_WORD];

/** The master's program also serves proxy minions, whose workers are a minion's. */
export function startProxyWorkers(): void {
  workerWords = [WORKER_WORD, PROXY_WORD];
}

export const isProxyWorker = (args: readonly string[]): boolean => isWorker(args) && args[1] === PROXY_WORD;

const capFlag = (memoryMiB: number): string => `--max-old-space-size=${memoryMiB}`;

export function workerCommand(memoryMiB: number): string[] {
  if (isSingleFile()) return [process.execPath, ...workerWords];
  return [process.execPath, capFlag(memoryMiB), process.argv[1] ?? "", ...workerWords];
}

/** Goes with `workerCommand`. A single file takes Node's flags only from the environment. */
export function workerEnvironment(memoryMiB: number): NodeJS.ProcessEnv {
  if (!isSingleFile()) return process.env;
  const own = process.env.NODE_OPTIONS ?? "";
  return { ...process.env, NODE_OPTIONS: `${own} ${capFlag(memoryMiB)}`, [OWN_NODE_OPTIONS]: own };
}

/** A worker's first step. The heap has its cap by now, and keeps it; the traces of the cap would do harm. */
export function becomeWorker(): void {
  // V8 refuses a code cache that was made under other flags.
  process.getBuiltinModule("node:v8").setFlagsFromString(capFlag(0));
  // The commands that a job runs must not inherit it.
  const own = process.env[OWN_NODE_OPTIONS];
  delete process.env[OWN_NODE_OPTIONS];
  if (own) process.env.NODE_OPTIONS = own;
  else if (own === "") delete process.env.NODE_OPTIONS;
}
