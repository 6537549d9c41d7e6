// The daemon's end of its workers.
import os from "node:os";
import { version } from "../../package.json";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import type { Dispatch, PeerOptions } from "../../shared/protocol/peer.ts";
import { WorkerPool } from "../../shared/protocol/worker-pool.ts";
import { masterOptions } from "../master.options.ts";
import { runOptions } from "../runs/runs.options.ts";
import { SharedWorkers } from "./shared.ts";
import { ASK, type Asked, type Start, type TaskOptions, type TaskRequest, type Workers } from "./task.ts";

/** How long a task whose caller has gone may take to wind up. */
const WIND_UP_MS = 10_000;

/** A burst, as when minions connect, starts many workers. Each holds as much memory as the daemon. */
const SPARE_MS = 3000;

const startOf = (config: Config): Start => ({ ...config, groups: undefined, release: version });

export function createWorkers(
  config: Config,
  control: Dispatch,
  onFault: PeerOptions["onFault"],
): Workers & { reconfigure(config: Config): void; close(): void } {
  const { worker_threads, worker_memory, worker_idle_seconds } = masterOptions.read(config);
  const start = startOf(config);
  const size = Math.max(1, worker_threads ?? os.availableParallelism());
  const settings = { memoryMiB: worker_memory, idleMs: worker_idle_seconds * 1000, start, onFault };
  const pool = new WorkerPool({ ...settings, size, spareMs: SPARE_MS });
  const { run_workers, runs_per_worker } = runOptions.read(config);
  const limits = { workers: Math.max(1, run_workers), tasksEach: Math.max(1, runs_per_worker) };
  const sharedPool = new WorkerPool({ ...settings, size: limits.workers });
  const shared = new SharedWorkers(sharedPool, limits, control);
  let lastTask = 0;

  async function run(name: string, params: unknown, options: TaskOptions = {}): Promise<unknown> {
    const { jid, user, signal, onAsk, lane = ["user", user ?? ""] } = options;
    const task: TaskRequest = { number: ++lastTask, name, params, jid, user };
    const answer: Dispatch = async (method, question, incoming) => {
      if (method !== ASK) return control(method, question, incoming);
      if (!onAsk) throw new UserError(`Nobody answers the questions of the task ${name}.`);
      return onAsk((question as Asked).question, incoming);
    };
    if (options.shared) return shared.run(task, answer, signal);
    // What a task asks of the daemon may itself need a worker.
    const lease = await pool.lease((...request) => lease.aside(Promise.resolve(answer(...request))), lane, signal);
    let timer: NodeJS.Timeout | undefined;
    const abort = (): void => {
      lease.notify("abort", task.number);
      timer = setTimeout(lease.kill, WIND_UP_MS);
    };
    try {
      signal?.throwIfAborted();
      signal?.addEventListener("abort", abort);
      return await lease.request("task", task);
    } finally {
      signal?.removeEventListener("abort", abort);
      clearTimeout(timer);
      lease.release();
    }
  }

  function close(): void {
    pool.close();
    sharedPool.close();
  }

  /** For the tasks to come. One that is under way keeps its own. */
  function reconfigure(next: Config): void {
    for (const one of [pool, sharedPool]) one.startAgain(startOf(next));
  }

  return { run: run as Workers["run"], reconfigure, close };
}
