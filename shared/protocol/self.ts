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

/** Most of what a run makes lives until it ends, and a young heap that starts small is copied at each step of its growth. */
const YOUNG_MIB = 16;

const heapFlags = (memoryMiB: number, youngMiB = YOUNG_MIB): string[] => [
  `--max-old-space-size=${memoryMiB}`,
  `--min-semi-space-size=${youngMiB}`,
];

export function workerCommand(memoryMiB: number): string[] {
  if (isSingleFile()) return [process.execPath, ...workerWords];
  return [process.execPath, ...heapFlags(memoryMiB), process.argv[1] ?? "", ...workerWords];
}

/** Goes with `workerCommand`. A single file takes flags only from the environment, where Node allows just the cap. */
export function workerEnvironment(memoryMiB: number): NodeJS.ProcessEnv {
  if (!isSingleFile()) return process.env;
  const own = process.env.NODE_OPTIONS ?? "";
  return { ...process.env, NODE_OPTIONS: `${own} ${heapFlags(memoryMiB)[0]}`, [OWN_NODE_OPTIONS]: own };
}

/** A worker's first step. The heap has its cap by now, and keeps it; the traces of the cap would do harm. */
export function becomeWorker(): void {
  // V8 refuses a code cache that was made under other flags.
  process.getBuiltinModule("node:v8").setFlagsFromString(heapFlags(0, 0).join(" "));
  // The commands that a job runs must not inherit it.
  const own = process.env[OWN_NODE_OPTIONS];
  delete process.env[OWN_NODE_OPTIONS];
  if (own) process.env.NODE_OPTIONS = own;
  else if (own === "") delete process.env.NODE_OPTIONS;
}
