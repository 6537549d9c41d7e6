// Jobs in the shapes of Salt's job cache.
import type { Reply } from "../../shared/functions/fleet.ts";
import { silent } from "../../shared/steps/causes.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import type { JobRecord, JobSummary } from "../jobs/jobs.ts";
import { returnOf } from "../jobs/silence.ts";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** Such as `2025, Mar 04 05:06:07.089000`, in UTC. */
function startTime(milliseconds: number): string {
  const [, year, month, day, clock] = /^(\d+)-(\d+)-(\d+)T(.*)Z$/.exec(new Date(milliseconds).toISOString()) ?? [];
  return `${year}, ${MONTHS[Number(month) - 1]} ${day} ${clock}000`;
}

export function summaryOf({ call, target, user, started, extra }: JobSummary): Dict {
  const keywords = call.kwargs.size ? [new Map([...toDict({ __kwarg__: true }), ...call.kwargs])] : [];
  return toDict({
    Function: call.function,
    Arguments: [...call.args, ...keywords],
    Target: target.expression,
    "Target-type": target.type,
    User: user,
    Metadata: extra?.get("metadata"),
    StartTime: startTime(started),
  });
}

/** What minions have said, by minion. An answer that came after its verdict is the best that is known. */
export function returnsOf({ replies, late }: JobRecord): Map<string, Reply> {
  return new Map([...replies.filter((reply) => !silent(reply)), ...late].map((reply) => [reply.minion, reply]));
}

export function detailsOf(job: JobRecord): Dict {
  const results = [...returnsOf(job)].map(([minion, reply]) => {
    const { retcode, status, output } = reply;
    const late = job.late.includes(reply) || undefined;
    return [minion, { return: returnOf(reply), retcode, success: status === "succeeded", out: output, late }] as const;
  });
  return new Map([...summaryOf(job), ...toDict({ Minions: job.minions, Result: new Map(results) })]);
}
