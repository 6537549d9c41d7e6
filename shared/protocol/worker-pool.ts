// Reused, memory-capped children of this same program, started on demand and retired when idle.
// A program's `main` asks `isWorker(args)` (self.ts), and if so calls `connectToParent`.
import { type ChildProcess, spawn } from "node:child_process";
import net from "node:net";
import { messageOf, UserError } from "../errors.ts";
import { gathering, streamChannel } from "./channel.ts";
import { FairQueue, type Lane } from "./fair-queue.ts";
import { type Dispatch, LinkClosedError, Peer, type PeerOptions, type RequestOptions } from "./peer.ts";
import { workerCommand, workerEnvironment } from "./self.ts";

export interface PoolOptions extends Pick<PeerOptions, "onFault"> {
  /** How many may work at once. Further tasks wait, and their lanes take turns. */
  readonly size: number;
  /** The cap on each one's heap. */
  readonly memoryMiB: number;
  readonly idleMs?: number;
  /** All but the last to have worked end after this long already, if that is sooner. */
  readonly spareMs?: number;
  /** Sent to each new worker as the request `start`, before any task. */
  readonly start?: unknown;
  /** For tests: another program in place of this one. */
  readonly command?: readonly string[];
}

/** The worker ended before it answered. Its task may be done in part. */
export class WorkerLostError extends UserError {}

/** A worker, for one task's sole use. */
export interface Lease {
  readonly pid: number;
  request(method: string, params?: unknown, options?: RequestOptions): Promise<unknown>;
  notify(method: string, params?: unknown): void;
  /** Gives up the place in the pool while the worker waits for something that may itself need a worker. */
  aside<T>(waiting: Promise<T>): Promise<T>;
  kill(): void;
  release(): void;
}

interface Worker {
  readonly child: ChildProcess;
  readonly peer: Peer;
  /** Says how it ended. */
  readonly ended: Promise<string>;
  dispatch?: Dispatch;
  timer?: NodeJS.Timeout;
}

const LINK_DESCRIPTOR = 3;

function describeEnd(code: number | null, signal: string | null, memoryMiB: number): string {
  if (signal === "SIGABRT" || signal === "SIGTRAP")
    return `most likely ran out of its ${memoryMiB} MiB of memory (worker_memory)`;
  return signal ? `was killed by ${signal}` : `ended with status ${code}`;
}

export class WorkerPool {
  readonly #all = new Set<Worker>();
  readonly #idle: Worker[] = [];
  readonly #queue = new FairQueue();
  #working = 0;
  #isClosed = false;

  constructor(private options: PoolOptions) {}

  /** Replaces `start`, and sends it to the workers that there are, ahead of their next task. */
  startAgain(start: unknown): void {
    this.options = { ...this.options, start };
    for (const { peer } of this.#all) peer.notify("start", start);
  }

  /** Runs one request in a worker. `dispatch` answers what the worker asks meanwhile. */
  async run(method: string, params: unknown, options: RequestOptions & { dispatch?: Dispatch } = {}): Promise<unknown> {
    const lease = await this.lease(options.dispatch);
    try {
      return await lease.request(method, params, options);
    } finally {
      // One that was given up on may still be busy.
      if (options.signal?.aborted) lease.kill();
      lease.release();
    }
  }

  /** `signal` ends only the wait for a place. */
  async lease(dispatch?: Dispatch, lane?: Lane, signal?: AbortSignal): Promise<Lease> {
    if (this.#working < this.options.size) this.#working++;
    else await this.#queue.wait(lane, signal);
    try {
      if (this.#isClosed) throw new WorkerLostError("The daemon is stopping.");
      const worker = this.#idle.pop() ?? (await this.#start());
      clearTimeout(worker.timer);
      worker.dispatch = dispatch;
      return this.#leaseOf(worker);
    } catch (error) {
      this.#vacate();
      throw error;
    }
  }

  /** Hangs up on every worker. An idle one ends by itself; a busy one is killed, unless it may finish alone. */
  close(busy: "kill" | "leave" = "kill"): void {
    this.#isClosed = true;
    for (const worker of this.#all) {
      if (busy === "kill" && !this.#idle.includes(worker)) worker.child.kill("SIGKILL");
      worker.child.unref();
      worker.peer.close();
    }
  }

  #vacate(): void {
    if (this.#working > this.options.size || !this.#queue.admit()) this.#working--;
  }

  async #request(worker: Worker, method: string, params: unknown, options?: RequestOptions): Promise<unknown> {
    try {
      return await worker.peer.request(method, params, options);
    } catch (error) {
      if (!(error instanceof LinkClosedError)) throw error;
      throw new WorkerLostError(
        this.#isClosed ? "The daemon is stopping." : `Its worker process ${await worker.ended}.`,
      );
    }
  }

  #leaseOf(worker: Worker): Lease {
    let [asides, isReleased] = [0, false];
    return {
      pid: worker.child.pid ?? 0,
      request: (method, params, options) => this.#request(worker, method, params, options),
      notify: (method, params) => worker.peer.notify(method, params),
      aside: (waiting) => {
        if (asides++ === 0 && !isReleased) this.#vacate();
        return waiting.finally(() => {
          if (--asides === 0 && !isReleased) this.#working++;
        });
      },
      kill: () => {
        worker.child.kill("SIGKILL");
        worker.peer.close();
      },
      release: () => {
        if (isReleased) return;
        isReleased = true;
        this.#rest(worker);
        if (asides === 0) this.#vacate();
      },
    };
  }

  #rest(worker: Worker): void {
    worker.dispatch = undefined;
    if (!worker.peer.isOpen) return;
    this.#idle.push(worker);
    const { idleMs = 30_000, spareMs = idleMs } = this.options;
    const retire = (): void => worker.peer.close();
    const retireIfSpare = (): void => {
      if (this.#idle.at(-1) === worker) worker.timer = setTimeout(retire, idleMs - spareMs).unref();
      else retire();
    };
    worker.timer = (spareMs < idleMs ? setTimeout(retireIfSpare, spareMs) : setTimeout(retire, idleMs)).unref();
  }

  async #start(): Promise<Worker> {
    const { memoryMiB, command = workerCommand(memoryMiB), onFault, start } = this.options;
    const child = spawn(command[0] ?? "", command.slice(1), {
      env: workerEnvironment(memoryMiB),
      stdio: ["ignore", "inherit", "inherit", "pipe"],
    });
    const ended = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`could not be started (${messageOf(error)})`));
      child.once("exit", (code, signal) => resolve(describeEnd(code, signal, memoryMiB)));
    });
    if (child.pid === undefined) throw new WorkerLostError(`Its worker process ${await ended}.`);
    const link = child.stdio[LINK_DESCRIPTOR] as net.Socket;
    const dispatch: Dispatch = (...request) => {
      if (!worker.dispatch) throw new UserError("The task that this belongs to has ended.");
      return worker.dispatch(...request);
    };
    const channel = gathering(streamChannel(link, link), link);
    const worker: Worker = { child, ended, peer: new Peer(channel, { dispatch, onFault }) };
    this.#all.add(worker);
    void worker.peer.closed.then(() => {
      this.#all.delete(worker);
      if (this.#idle.includes(worker)) this.#idle.splice(this.#idle.indexOf(worker), 1);
    });
    await this.#request(worker, "start", start).catch((error) => {
      worker.peer.close();
      throw error;
    });
    return worker;
  }
}

/**
 * A worker's end. `dispatch` gets `start` first, and then the tasks. When the peer closes, the worker has been retired
 * or its parent is gone: it is for the caller to exit then.
 */
export function connectToParent(options: Pick<PeerOptions, "dispatch" | "onFault">): Peer {
  // Ctrl-C and a closed terminal reach the whole process group. They are for the daemon to act on.
  for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => {});
  process.stderr.on("error", () => {});
  const link = new net.Socket({ fd: LINK_DESCRIPTOR, readable: true, writable: true });
  return new Peer(streamChannel(link, link), options);
}
