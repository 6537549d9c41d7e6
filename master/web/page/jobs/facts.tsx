// How a job is put in words, wherever one is named.
import type { Call, Target } from "../../../api/v1/shapes/common.ts";
import type { Job } from "../../../api/v1/shapes/jobs.ts";
import { exactly } from "../data/glob.ts";
import { number } from "../parts/format.ts";
import { Status } from "../parts/status.tsx";
import { RowLink } from "../parts/table.tsx";
import { link } from "../shell/address.ts";

const word = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

/** A call's arguments, much as they would be typed. */
export const argumentsOf = ({ args, kwargs }: Call): string =>
  [...args.map(word), ...Object.entries(kwargs).map(([name, value]) => `${name}=${word(value)}`)].join(" ");

export function TargetText({ target: { expression, type } }: { target: Target }) {
  return (
    <code title={`${type}: ${expression}`}>
      {!["glob", "list", ""].includes(type) && <span class="muted">{type} </span>}
      {expression}
    </code>
  );
}

export const jobLink = (jid: string, minion?: string): string =>
  link(["jobs", jid], { minion: minion && exactly(minion) });

/** For the first cell of a row. With `minion`, it leads to that one's result. */
export const JobName = ({ job: { jid, call }, minion }: { job: Job; minion?: string }) => (
  <>
    <RowLink href={jobLink(jid, minion)}>{call.function}</RowLink>
    <code class="muted beside wide-only">{argumentsOf(call).slice(0, 200)}</code>
  </>
);

export function JobStatus({ job: { counts }, look }: { job: Job; look?: "pill" }) {
  const status = (["running", "failed", "succeeded"] as const).find((one) => counts[one]);
  if (!status) return <Status is="empty" label="no minions" look={look} />;
  const share = number(counts[status]) + (counts[status] < counts.total ? ` of ${number(counts.total)}` : "");
  return <Status is={status} label={counts.total > 1 ? `${share} ${status}` : status} look={look} />;
}
