// The fleet as one run sees it: its jobs follow its journal and its cancellation, and time begins at its start.
import type { Job } from "../../shared/functions/context.ts";
import type { Fleet } from "../../shared/functions/fleet.ts";
import type { prepare } from "../control/fleet.control.ts";
import type { cancel, run } from "../control/jobs.control.ts";
import { type ForRun, workerFleet } from "../worker/fleet.ts";
import type { TaskContext } from "../worker/task.ts";
import type { DaemonKeeper } from "./keeper.ts";
import type { Assignment } from "./questions.ts";

export function runFleet(
  { config, daemon }: TaskContext,
  job: Job,
  keeper: DaemonKeeper,
  { started, busCursor }: Assignment,
): Fleet {
  /** What each job in flight does once the daemon has stored it. */
  const whenPublished = new Map<string, () => void>();
  const stop = (jid: string): void => {
    // If the daemon has gone, the next one cancels the job when the run comes back to it.
    daemon.call<typeof cancel>("jobs.cancel", { jid, force: job.signal.aborted }).catch(() => {});
  };
  const runJob: ForRun["runJob"] = async (request, onNews) => {
    const onProgress: typeof onNews = (news) => {
      for (const item of news) if ("published" in item) whenPublished.get(item.published.jid)?.();
      onNews(news);
    };
    // A job's commit makes every earlier write durable too. One that takes the journal along holds up the jobs after it.
    if (whenPublished.size === 1) return keeper.flushWith(request, onProgress);
    await keeper.flush(false);
    return daemon.call<typeof run>("jobs.run", request, { onProgress });
  };
  const fleet = workerFleet(config, daemon, job, { started, runJob });
  /** A step mostly wants an id right after its minions. It is not kept for later, since an id tells the time. */
  let spareJid: string | undefined;
  return {
    ...fleet,
    async resolve(target) {
      if (target.ssh) return fleet.resolve(target);
      const { minions, jid } = await daemon.call<typeof prepare>("fleet.prepare", target);
      spareJid = jid;
      setImmediate(() => (spareJid = undefined));
      return minions;
    },
    async newJid() {
      const jid = spareJid;
      spareJid = undefined;
      return jid ?? fleet.newJid();
    },
    async run(minions, call, options) {
      const jid = options?.jid ?? (await fleet.newJid());
      if (options?.target?.ssh) await keeper.flush(false);
      const signals = [options?.stopping ?? job.stopping, job.signal];
      const onAbort = (): void => stop(jid);
      whenPublished.set(jid, () => {
        for (const signal of signals) signal.addEventListener("abort", onAbort);
        if (signals.some(({ aborted }) => aborted)) stop(jid);
      });
      return fleet.run(minions, call, { ...options, jid }).finally(() => {
        whenPublished.delete(jid);
        for (const signal of signals) signal.removeEventListener("abort", onAbort);
      });
    },
    events: (query) => fleet.events({ ...query, after: query.after ?? busCursor }),
  };
}
