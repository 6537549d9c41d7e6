// The fleet as templates and functions on the master reach it: through the daemon's control methods.
import { createContext } from "../../minion/entry.ts";
import type { Config } from "../../shared/config/config.ts";
import type { Job, WritingContext } from "../../shared/functions/context.ts";
import type { Fleet, Reply } from "../../shared/functions/fleet.ts";
import { isDict, toDict, toValue } from "../../shared/values/value.ts";
import type * as fleet from "../control/fleet.control.ts";
import type * as jobs from "../control/jobs.control.ts";
import type * as master from "../control/master.control.ts";
import type { Control } from "../control/method.ts";
import type * as newcomers from "../control/newcomers.control.ts";
import type { JobRequest } from "../jobs/jobs.ts";
import type { JobNews } from "../jobs/report.ts";
import type { RosterFleet } from "../ssh/hosts.ts";

/** A run's jobs wait for minions that reconnect, and are waited for even when the run is cancelled. */
export interface ForRun {
  /** In ms since the epoch. */
  readonly started: number;
  /** In place of `jobs.run`. */
  runJob(request: JobRequest, onProgress: (news: JobNews[]) => void): Promise<unknown>;
}

export function workerFleet(
  config: Config,
  daemon: Control,
  job: Job,
  run?: ForRun,
): Fleet & Pick<WritingContext, "fireEvent"> {
  const [{ user }, since] = [job, run?.started ?? Date.now()];
  const hosts = async (): Promise<RosterFleet> => {
    const { rosterFleet } = await import("../ssh/hosts.ts");
    return rosterFleet(createContext({ config, job, fleet: whole, fireEvent: whole.fireEvent }), daemon);
  };
  const whole: ReturnType<typeof workerFleet> = {
    resolve: async (target) =>
      target.ssh ? (await hosts()).resolve(target) : daemon.call<typeof jobs.resolve>("jobs.resolve", target),
    enrolling: {
      invite: (newcomer) => daemon.call<typeof newcomers.invite>("newcomers.invite", { ...newcomer, user }),
      dismiss: (id, origin) => daemon.call<typeof newcomers.dismiss>("newcomers.dismiss", { id, origin }),
      knows: (id, origin) => daemon.call<typeof newcomers.knows>("newcomers.knows", { id, origin }),
    },
    newJid: () => daemon.call<typeof fleet.newJid>("fleet.newJid", {}),
    async run(minions, call, options = {}) {
      const { target, returners, onReply, jid, timeoutSeconds } = options;
      const extra = toDict({
        ret: returners?.names.join(","),
        ret_config: returners?.config,
        ret_kwargs: returners?.kwargs,
        metadata: run && { run: job.jid },
      });
      if (target?.ssh) {
        return (await hosts()).run({
          ...options,
          jid: jid ?? (await whole.newJid()),
          call,
          target,
          ids: minions,
          extra,
        });
      }
      const listed = target ?? { expression: [...minions], type: "list" };
      const replies = new Map<string, Reply>();
      const request = { call, target: listed, minions, user, jid, timeoutSeconds, extra, patient: run !== undefined };
      const onProgress = (news: JobNews[]): void => {
        for (const item of news) {
          if (!("reply" in item)) continue;
          replies.set(item.reply.minion, item.reply);
          onReply?.(item.reply);
        }
      };
      if (run) await run.runJob(request, onProgress);
      else await daemon.call<typeof jobs.run>("jobs.run", request, { signal: job.signal, onProgress });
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
  return whole;
}
