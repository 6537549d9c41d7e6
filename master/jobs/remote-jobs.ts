// The jobs whose verdicts another master of the cluster gives.
import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "../cluster/cluster.ts";
import type { Question } from "../cluster/topic.ts";
import type { Links } from "../gateway/links.ts";
import type { Flight } from "./flight.ts";
import type { ActiveJob } from "./jobs.ts";
import { type JobRecords, summaryOf } from "./records.ts";

const CANCEL: Question<{ jid: string; force: boolean }, string[]> = { name: "job.cancel" };
const LOOK_MS = 500;

export class RemoteJobs {
  constructor(
    private readonly cluster: Cluster,
    private readonly records: JobRecords,
    private readonly links: Links,
    cancelOwn: (jid: string, force: boolean) => Promise<string[]>,
  ) {
    cluster.questions.answer(CANCEL, ({ jid, force }) => cancelOwn(jid, force));
  }

  async cancel(jid: string, force: boolean): Promise<string[]> {
    return (await this.cluster.askOwner(() => this.records.ownerOf(jid), CANCEL, { jid, force }))?.answer ?? [];
  }

  /** Adds replies to the flight as they are stored, until it is over or the store is closed. */
  watch(flight: Flight): Flight {
    const follow = async (): Promise<void> => {
      while (!flight.isOver) {
        await sleep(LOOK_MS);
        const replies = (await this.records.find(flight.jid))?.record.replies ?? [];
        for (const reply of replies) if (!flight.replies.has(reply.minion)) flight.add(reply);
      }
    };
    follow().catch(() => {});
    return flight;
  }

  /** The store does not say who has started, so each minion that is connected and has no verdict counts. */
  async active(own: ReadonlySet<string>): Promise<ActiveJob[]> {
    const jids = (await this.records.unfinished()).filter((jid) => !own.has(jid));
    const flights = await Promise.all(jids.map((jid) => this.records.flight(jid)));
    return flights
      .filter((flight) => flight !== undefined)
      .map(({ job, minions, replies }) => ({
        ...summaryOf(job),
        running: minions.filter((minion) => !replies.has(minion) && this.links.serving(minion)),
        returned: [...replies.keys()].sort(),
      }));
  }
}
