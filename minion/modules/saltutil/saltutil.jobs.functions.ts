import { constants } from "node:os";
import { either, integer, number, oneOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { str } from "../../../shared/values/repr.ts";
import { cachedResult, sweepResults } from "../../daemon/job-cache.ts";
import { jobOptions } from "../../minion.options.ts";
import { killWithDescendants, listRunning, type Running, sendSignal } from "../../running.ts";

const { SIGKILL, SIGTERM } = constants.signals;
const jid = text("The job's id.");
const signalName = oneOf(Object.keys(constants.signals) as NodeJS.Signals[]);

const others = ({ config, job }: Context): Running[] => listRunning(config).filter((one) => one.jid !== job.jid);
const find = (context: Context, wanted: string): Running | undefined =>
  others(context).find((one) => one.jid === wanted);

function signal(job: Running | undefined, number: number): string {
  if (!job) return "";
  const wasSent = number === SIGKILL ? killWithDescendants(job.pid) : sendSignal(job.pid, number);
  return wasSent ? `Signal ${number} sent to job ${job.jid} at pid ${job.pid}` : `Job ${job.jid} had already ended`;
}

export const running = defineFunction({
  summary: "List the other jobs that are running on this minion.",
  notes: "Secret arguments and `pillar` are hidden. `tgt` is this minion's id, since the master resolves targets.",
  effect: "reads",
  inline: true,
  args: {},
  run: (_, context) => others(context).map(({ shown }) => shown),
});

export const is_running = defineFunction({
  summary: "List the running jobs of some functions.",
  effect: "reads",
  inline: true,
  args: { fun: text("A function's name, or a glob.") },
  run: ({ fun }, context) =>
    others(context).flatMap(({ shown }) => (fnmatch(str(shown.get("fun") ?? ""), fun) ? [shown] : [])),
});

export const find_job = defineFunction({
  summary: "Describe a job if it is running.",
  effect: "reads",
  inline: true,
  args: { jid },
  run: (args, context) => find(context, args.jid)?.shown ?? {},
});

export const find_cached_job = defineFunction({
  summary: "Give the result of a finished job, as the option `cache_jobs` keeps it.",
  effect: "reads",
  args: { jid },
  run(args, { config }) {
    const hint = jobOptions.read(config).cache_jobs ? "" : " Results are kept here only with 'cache_jobs: True'.";
    return cachedResult(config, args.jid) ?? `This minion has no result of job ${args.jid}.${hint}`;
  },
});

export const clear_job_cache = defineFunction({
  summary: "Remove old results that `cache_jobs` has kept.",
  effect: "idempotent",
  args: { hours: optional(number("Results younger than this stay."), 24) },
  run({ hours }, { config }) {
    sweepResults(config, hours);
    return true;
  },
});

export const signal_job = defineFunction({
  summary: "Send a signal to a job's process.",
  notes: "SIGTERM and SIGKILL also end the commands that the job is running. SIGUSR2 lets its current state finish.",
  inline: true,
  args: { jid, sig: either(integer("The signal's number, or a name such as SIGTERM."), signalName) },
  run: ({ jid, sig }, context) => signal(find(context, jid), typeof sig === "number" ? sig : constants.signals[sig]),
});

export const term_job = defineFunction({
  summary: "End a job and its commands, and let it say how far it got.",
  inline: true,
  args: { jid },
  run: (args, context) => signal(find(context, args.jid), SIGTERM),
});

export const kill_job = defineFunction({
  summary: "Kill a job and its commands. It is reported as lost.",
  inline: true,
  args: { jid },
  run: (args, context) => signal(find(context, args.jid), SIGKILL),
});

export const term_all_jobs = defineFunction({
  summary: "End every other job.",
  inline: true,
  args: {},
  run: (_, context) => others(context).map((job) => signal(job, SIGTERM)),
});

export const kill_all_jobs = defineFunction({
  summary: "Kill every other job.",
  inline: true,
  args: {},
  run: (_, context) => others(context).map((job) => signal(job, SIGKILL)),
});
