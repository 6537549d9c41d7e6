// The fleet as one run sees it: its jobs follow its journal and its cancellation, and time begins at its start.
import type { Job } from "../../shared/functions/context.ts";
import type { Fleet } from "../../shared/functions/fleet.ts";
import type { Keeper } from "../../shared/steps/journal/replay.ts";
import type { cancel } from "../control/jobs.control.ts";
import type { Control } from "../control/method.ts";
import { workerFleet } from "../worker/fleet.ts";
import type { Assignment } from "./questions.ts";

export function runFleet(daemon: Control, job: Job, keeper: Keeper, { started, busCursor }: Assignment): Fleet {
  const inFlight = new Set<string>();
  const stop = (jid: string): void => {
    // If the daemon has gone, the next one cancels the job when the run comes back to it.
    daemon.call<typeof cancel>("jobs.cancel", { jid, force: job.signal.aborted }).catch(() => {});
  };
  for (const signal of [job.stopping, job.signal]) signal.addEventListener("abort", () => inFlight.forEach(stop));
  const onPublished = (jid: string): void => {
    inFlight.add(jid);
    if (job.stopping.aborted) stop(jid);
  };
  const fleet = workerFleet(daemon, job, { started, onPublished });
  return {
    ...fleet,
    async run(minions, call, options) {
      const jid = options?.jid ?? (await fleet.newJid());
      // No sync of its own: the job's comes next, and makes every earlier write durable too.
      await keeper.flush(false);
      return fleet.run(minions, call, { ...options, jid }).finally(() => inFlight.delete(jid));
    },
    events: (query) => fleet.events({ ...query, after: query.after ?? busCursor }),
  };
}
