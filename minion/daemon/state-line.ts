// A state run that queues waits in a worker of its own. When 200 reactions each send one to the same minion, that would
// be 200 processes, so all but the first few wait in the daemon.
import { reactionOf } from "../../shared/functions/reacting.ts";
import type { JobMessage } from "../../shared/protocol/messages.ts";
import { truthy } from "../../shared/values/value.ts";

const MOST_IN_WORKERS = 4;
const STATE_RUN = /^state\.(apply|highstate|sls|sls_id|top|single)$/;

function queues({ call, user }: JobMessage): boolean {
  if (!STATE_RUN.test(call.function) || truthy(call.kwargs.get("concurrent"))) return false;
  // Either could also be written as text, which only the worker reads.
  if (call.args.some((word) => typeof word === "string" && /^(queue|concurrent)=/.test(word))) return false;
  return (call.kwargs.get("queue") ?? reactionOf(user) !== undefined) === true;
}

export class StateLine {
  readonly #admitted = new Set<string>();
  readonly #waiting = new Map<string, () => void>();

  /** Returns when the job may have a worker, or has left. */
  async enter(job: JobMessage): Promise<void> {
    if (!queues(job)) return;
    if (this.#admitted.size < MOST_IN_WORKERS) this.#admitted.add(job.jid);
    else await new Promise<void>((resolve) => this.#waiting.set(job.jid, resolve));
  }

  leave(jid: string): void {
    this.#wake(jid);
    const [next] = this.#admitted.delete(jid) ? this.#waiting.keys() : [];
    if (next === undefined) return;
    this.#admitted.add(next);
    this.#wake(next);
  }

  #wake(jid: string): void {
    this.#waiting.get(jid)?.();
    this.#waiting.delete(jid);
  }
}
