// The fleet as one run sees it: its jobs follow its journal and its cancellation, and time begins at its start.
import type { Job } from "../../shared/functions/context.ts";
import type { Fleet } from "../../shared/functions/fleet.ts";
import type { Keeper } from "../../shared/steps/journal/replay.ts";
import type { prepare } from "../control/fleet.control.ts";
import type { cancel } from "../control/jobs.control.ts";
import { workerFleet } from "../worker/fleet.ts";
import type { TaskContext } from "../worker/task.ts";
import type { Assignment } from "./questions.ts";

export function runFleet(
  { config, daemon }: TaskContext,
  job: Job,
  keeper: Keeper,
  { started, busCursor }: Assignment,
): Fleet {
  /** What each job in flight does once the daemon has stored it. */
  const whenPublished = new Map<string, () => void>();
  const stop = (jid: string): void => {
    // If the daemon has gone, the next one cancels the job when the run comes back to it.
    daemon.call<typeof cancel>("jobs.cancel", { jid, force: job.signal.aborted }).catch(() => {});
  };
  const onPublished = (jid: string): void => whenPublished.get(jid)?.();
  const fleet = workerFleet(config, daemon, job, { started, onPublished });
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
      // No sync of its own: the job's comes next, and makes every earlier write durable too.
      await keeper.flush(false);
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
