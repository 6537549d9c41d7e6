// Workers that carry many tasks at once, for tasks that mostly wait, as runs do.
import { UserError } from "../../shared/errors.ts";
import type { Dispatch } from "../../shared/protocol/peer.ts";
import { type Lease, WorkerLostError, type WorkerPool } from "../../shared/protocol/worker-pool.ts";
import { ASK, type Asked, type TaskRequest } from "./task.ts";

/** How long a worker may take to acknowledge that a task is aborted, before it counts as stuck. */
const STUCK_MS = 10_000;

interface Carrier {
  readonly lease: Promise<Lease>;
  /** Each task's number, with what answers its questions. */
  readonly tasks: Map<number, Dispatch>;
}

export class SharedWorkers {
  readonly #carriers = new Set<Carrier>();
  readonly #queue: (() => void)[] = [];

  constructor(
    private readonly pool: WorkerPool,
    private readonly limits: { readonly workers: number; readonly tasksEach: number },
    private readonly control: Dispatch,
  ) {}

  /** An aborted task is given up at once, for killing its worker would take the others with it. */
  async run(request: TaskRequest, answer: Dispatch, signal?: AbortSignal): Promise<unknown> {
    let carrier = this.#withRoom();
    for (; !carrier; carrier = this.#withRoom()) await new Promise<void>((resolve) => this.#queue.push(resolve));
    carrier.tasks.set(request.number, answer);
    try {
      const lease = await carrier.lease;
      return await lease.request("task", request, { signal }).finally(() => signal?.aborted && abort(lease, request));
    } catch (error) {
      if (error instanceof WorkerLostError) this.#carriers.delete(carrier);
      throw error;
    } finally {
      this.#leave(carrier, request.number);
    }
  }

  #withRoom(): Carrier | undefined {
    const found = [...this.#carriers].find(({ tasks }) => tasks.size < this.limits.tasksEach);
    if (found || this.#carriers.size >= this.limits.workers) return found;
    const tasks = new Map<number, Dispatch>();
    const route: Dispatch = (method, params, incoming) => {
      const answer = method === ASK ? tasks.get((params as Asked).number) : this.control;
      if (!answer) throw new UserError("The task that this belongs to has ended.");
      return answer(method, params, incoming);
    };
    const carrier = { tasks, lease: this.pool.lease(route) };
    this.#carriers.add(carrier);
    return carrier;
  }

  #leave(carrier: Carrier, number: number): void {
    carrier.tasks.delete(number);
    if (!carrier.tasks.size) {
      this.#carriers.delete(carrier);
      carrier.lease.then((lease) => lease.release()).catch(() => {});
    }
    this.#queue.shift()?.();
  }
}

function abort(lease: Lease, { number }: TaskRequest): void {
  const timer = setTimeout(lease.kill, STUCK_MS).unref();
  const heard = (): void => clearTimeout(timer);
  lease.request("abort", number).then(heard, heard);
}
