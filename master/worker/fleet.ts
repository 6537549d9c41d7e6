// The fleet as templates and functions on the master reach it: through the daemon's control methods.
import type { Job, WritingContext } from "../../shared/functions/context.ts";
import type { Fleet, Reply } from "../../shared/functions/fleet.ts";
import { isDict, toDict, toValue } from "../../shared/values/value.ts";
import type * as fleet from "../control/fleet.control.ts";
import type * as jobs from "../control/jobs.control.ts";
import type * as master from "../control/master.control.ts";
import type { Control } from "../control/method.ts";

/** A run's jobs wait for minions that reconnect, and are waited for even when the run is cancelled. */
export interface ForRun {
  /** In ms since the epoch. */
  readonly started: number;
  onPublished(jid: string): void;
}

export function workerFleet(daemon: Control, job: Job, run?: ForRun): Fleet & Pick<WritingContext, "fireEvent"> {
  const [{ user }, since] = [job, run?.started ?? Date.now()];
  return {
    resolve: (target) => daemon.call<typeof jobs.resolve>("jobs.resolve", target),
    newJid: () => daemon.call<typeof fleet.newJid>("fleet.newJid", {}),
    async run(minions, call, { target, returners, onReply, jid, timeoutSeconds } = {}) {
      const extra = toDict({
        ret: returners?.names.join(","),
        ret_config: returners?.config,
        ret_kwargs: returners?.kwargs,
        metadata: run && { run: job.jid },
      });
      const listed = target ?? { expression: [...minions], type: "list" };
      const replies = new Map<string, Reply>();
      const request = { call, target: listed, minions, user, jid, timeoutSeconds, extra, patient: run !== undefined };
      await daemon.call<typeof jobs.run>("jobs.run", request, {
        signal: run ? undefined : job.signal,
        onProgress(item) {
          if (!("reply" in item)) return run?.onPublished(item.published.jid);
          replies.set(item.reply.minion, item.reply);
          onReply?.(item.reply);
        },
      });
      return minions.flatMap((minion) => replies.get(minion) ?? []);
    },
    runner: (call) => daemon.call<typeof master.runner>("master.runner", { call, user }, { signal: job.signal }),
    wheel: (call) => daemon.call<typeof master.wheel>("master.wheel", { call, user }, { signal: job.signal }),
    repeatable: (kind, name) => daemon.call<typeof fleet.repeatable>("fleet.repeatable", { kind, name }),
    events: (query) =>
      daemon.call<typeof fleet.events>("fleet.events", query, { signal: job.stopping }).catch((error) => {
        if (job.stopping.aborted) return [];
        throw error;
      }),
    presence: (minions) => daemon.call<typeof fleet.presence>("fleet.presence", { minions, since }),
    fireEvent(tag, data) {
      const value = toValue(data);
      return daemon.call<typeof master.fire>("master.fire", {
        tag,
        user,
        data: isDict(value) ? value : toDict({ data: value }),
      });
    },
  };
}
