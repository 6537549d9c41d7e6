// A minion whose link is on another master, as the owner of a job sees it.
import type { JobMessage } from "../../shared/protocol/messages.ts";
import { LinkClosedError } from "../../shared/protocol/peer.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { MemberGoneError } from "../cluster/questions.ts";
import type { Question, Topic } from "../cluster/topic.ts";
import type { Route } from "../gateway/links.ts";

/** Names one link of a minion. Of two, the later has the higher `since`. */
export interface LinkName {
  readonly id: string;
  readonly since: number;
}

/** `startBy` is on the database's clock. */
export const START: Question<LinkName & { job: JobMessage }, "started" | "expired" | "gone"> = { name: "link.start" };
export const NOTIFY: Topic<LinkName & { method: string; params: unknown }> = { name: "link.notify" };

export class RemoteRoute implements Route {
  readonly peer = this;
  readonly id: string;
  readonly closed: Promise<string>;
  isOpen = true;
  #announceClose!: (reason: string) => void;

  constructor(
    private readonly cluster: Cluster,
    readonly via: string,
    readonly name: LinkName,
    readonly address: string,
  ) {
    this.id = name.id;
    this.closed = new Promise((resolve) => {
      this.#announceClose = resolve;
    });
  }

  close(reason = "it has left that master"): void {
    this.isOpen = false;
    this.#announceClose(reason);
  }

  /** All that a master asks of a minion is to start a job. */
  async request(_method: string, params?: unknown): Promise<unknown> {
    const { lease, questions } = this.cluster;
    const job = params as JobMessage;
    const startBy = job.startBy - performance.now() + lease.now();
    const answer = await questions.ask(this.via, START, { ...this.name, job: { ...job, startBy } }).catch((error) => {
      if (!(error instanceof MemberGoneError)) throw error;
      return "gone";
    });
    if (answer !== "gone") return answer;
    this.close();
    throw new LinkClosedError("The connection ended.");
  }

  notify(method: string, params?: unknown): void {
    this.cluster.messages.tell(NOTIFY, { ...this.name, method, params }, this.via);
  }
}
