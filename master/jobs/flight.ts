import type { Reply } from "../../shared/functions/fleet.ts";
import type { PublishedJob } from "./jobs.ts";
import type { Stop, StoredJob } from "./records.ts";

/** A job and its replies, while some are still to come. */
export class Flight implements PublishedJob {
  readonly jid: string;
  readonly replies = new Map<string, Reply>();
  stop?: Stop;
  readonly #listeners = new Set<(reply: Reply) => void>();

  constructor(
    readonly job: StoredJob,
    readonly minions: readonly string[],
  ) {
    this.jid = job.jid;
  }

  get isOver(): boolean {
    return this.replies.size === this.minions.length;
  }

  add(reply: Reply): void {
    this.replies.set(reply.minion, reply);
    for (const listener of this.#listeners) listener(reply);
  }

  readonly wait = (onReply?: (reply: Reply) => void): Promise<Reply[]> =>
    new Promise((resolve, reject) => {
      const hear = (...replies: Reply[]): void => {
        try {
          for (const reply of replies) onReply?.(reply);
        } catch (error) {
          reject(error);
        }
        if (this.isOver) resolve(this.minions.flatMap((minion) => this.replies.get(minion) ?? []));
      };
      this.#listeners.add(hear);
      hear(...this.replies.values());
    });
}
