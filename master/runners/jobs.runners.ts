import { dict, flag, integer, kind, optional, text, unsupported, words } from "../../shared/functions/args.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, type Data, type Dict, equal, isDict, toDict } from "../../shared/values/value.ts";
import { type JobRecord, type JobSummary, NoSuchJob } from "../jobs/jobs.ts";
import { returnOf } from "../jobs/silence.ts";
import { defineRunner, type Master, type RunnerContext } from "../services.ts";
import { detailsOf, returnsOf, summaryOf } from "./job-shapes.ts";

const jid = text("The job's id.");
const ext_source = unsupported("jobs are read from the master's own store.");
const display_progress = unsupported("the answer comes at once.");
const outputter = optional(text("The outputter to show it with."));

const moment = kind("a time such as '2025-03-04 05:06' or '2025, Mar 04 05:06', in UTC", (value) => {
  const written = str(value).trim();
  const parsed = Date.parse(
    /:\d[\d.]*\s*(Z|UTC|GMT|[+-]\d\d:?\d\d)$/.test(written) ? written : `${written.replace(/(?<=\d)T/, " ")} UTC`,
  );
  return Number.isNaN(parsed) || !/\d{4}/.test(written) ? undefined : parsed;
});

interface Search {
  readonly metadata?: Dict;
  readonly functions?: readonly string[];
  readonly targets?: readonly string[];
  readonly from?: number;
  readonly to?: number;
}

function isWanted({ call, target, started, extra }: JobSummary, search: Search): boolean {
  const { metadata, functions, targets, from = 0, to = Number.POSITIVE_INFINITY } = search;
  const notes = extra?.get("metadata");
  if (metadata?.size && !(isDict(notes) && [...metadata].some(([key, value]) => equal(notes.get(key), value))))
    return false;
  if (functions && !functions.some((glob) => fnmatch(call.function, glob))) return false;
  if (targets && !targets.some((glob) => asList(target.expression).some((one) => fnmatch(str(one), glob))))
    return false;
  return started >= from && started <= to;
}

/** The job that asks is left out: it would always be the last one. */
const search = async (context: RunnerContext, wanted: Search): Promise<JobSummary[]> =>
  (await context.jobs.list()).filter((job) => job.jid !== context.jid && isWanted(job, wanted));

const shownWith = (name: string | undefined, data: Data): Data => (name ? { outputter: name, data } : data);

async function found({ jobs }: Master, id: string): Promise<JobRecord> {
  const job = await jobs.find(id);
  if (!job)
    throw new NoSuchJob(`There is no job ${id}. Old jobs are dropped; jobs.list_jobs lists those that are kept.`);
  return job;
}

export const active = defineRunner({
  summary: "List the jobs that minions are running.",
  notes: "It asks no minion, so `Running` gives None in place of each process id.",
  effect: "reads",
  args: { display_progress },
  async run(_, { jobs }) {
    const described = (await jobs.active()).map((job) => {
      const progress = toDict({ Running: job.running.map((id) => new Map([[id, null]])), Returned: job.returned });
      return [job.jid, new Map([...summaryOf(job), ...progress])] as const;
    });
    return new Map(described);
  },
});

export const lookup_jid = defineRunner({
  summary: "Show what minions returned for a job.",
  effect: "reads",
  args: {
    jid,
    ext_source,
    returned: optional(flag("Include the minions that returned."), true),
    missing: optional(flag("Include the minions that did not."), false),
    display_progress,
  },
  async run({ jid, returned, missing }, context) {
    const job = await found(context, jid);
    const returns = returnsOf(job);
    const shown: Dict = new Map(returned ? [...returns].map(([id, reply]) => [id, returnOf(reply)]) : []);
    if (missing) for (const id of job.minions) if (!returns.has(id)) shown.set(id, "Minion did not return");
    return shownWith([...returns.values()].find(({ output }) => output)?.output, shown);
  },
});

export const list_job = defineRunner({
  summary: "Show a job, its minions and their returns.",
  effect: "reads",
  args: { jid, ext_source, display_progress },
  run: async ({ jid }, context) => new Map([...toDict({ jid }), ...detailsOf(await found(context, jid))]),
});

export const print_job = defineRunner({
  summary: "Show a job, its minions and their returns, under its id.",
  effect: "reads",
  args: { jid, ext_source },
  run: async ({ jid }, context) => new Map([[jid, detailsOf(await found(context, jid))]]),
});

export const list_jobs = defineRunner({
  summary: "List the jobs that are kept.",
  effect: "reads",
  args: {
    ext_source,
    outputter,
    search_metadata: optional(dict("Only jobs whose metadata has one of these keys with its value.")),
    search_function: optional(words("Only jobs whose function matches one of these globs.")),
    search_target: optional(words("Only jobs whose target matches one of these globs.")),
    start_time: optional(moment("Only jobs that started then or later.")),
    end_time: optional(moment("Only jobs that started then or earlier.")),
    display_progress,
  },
  async run({ outputter, search_metadata, search_function, search_target, start_time, end_time }, context) {
    const wanted = { metadata: search_metadata, functions: search_function, targets: search_target };
    const jobs = await search(context, { ...wanted, from: start_time, to: end_time });
    return shownWith(outputter, new Map(jobs.map((job) => [job.jid, summaryOf(job)])));
  },
});

export const list_jobs_filter = defineRunner({
  summary: "List the latest jobs.",
  effect: "reads",
  args: {
    count: integer("How many."),
    filter_find_job: optional(flag("Leave out calls of `saltutil.find_job`."), true),
    ext_source,
    outputter,
    display_progress,
  },
  async run({ count, filter_find_job, outputter }, context) {
    const all = await search(context, {});
    const kept = filter_find_job ? all.filter(({ call }) => call.function !== "saltutil.find_job") : all;
    const latest = kept.slice(Math.max(kept.length - count, 0));
    return shownWith(
      outputter,
      latest.map((job) => new Map([...summaryOf(job), ["JID", job.jid]])),
    );
  },
});

export const last_run = defineRunner({
  summary: "Show the latest job that matches, or False.",
  effect: "reads",
  args: {
    ext_source,
    outputter,
    metadata: optional(dict("Its metadata has one of these keys with its value.")),
    function: optional(words("Its function matches one of these globs.")),
    target: optional(words("Its target matches one of these globs.")),
    display_progress,
  },
  async run({ outputter, metadata, function: functions, target: targets }, context) {
    const last = (await search(context, { metadata, functions, targets })).at(-1);
    return last ? shownWith(outputter, new Map([[last.jid, detailsOf(await found(context, last.jid))]])) : false;
  },
});

export const exit_success = defineRunner({
  summary: "Tell for each minion whether a job has succeeded on it.",
  notes:
    "It goes by the job's status. Salt goes by whether the return is empty, and so calls a failed state run a success.",
  effect: "reads",
  args: { jid, ext_source },
  async run({ jid }, context) {
    const { minions, replies } = await found(context, jid);
    const good = replies.filter(({ status, value }) => status === "succeeded" && value !== false);
    const succeeded = new Set(good.map(({ minion }) => minion));
    return new Map(minions.map((id) => [id, succeeded.has(id)]));
  },
});
