import fs from "node:fs";
import { optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { decodeText } from "../../../shared/host/text.ts";
import type { Data } from "../../../shared/values/value.ts";
import { absolutePath } from "../file/paths.ts";
import { cmd, comment, commented, FIELDS, line, special, times, timesAs, user, variableName } from "./arguments.ts";
import { type Crontab, crontabText, isSpecial, type Job, parseCrontab } from "./crontab.ts";
import { type Edit, removeJob, removeVariable, setJob, setVariable } from "./edits.ts";
import { cleanCrontab, readCrontab, writeCrontab } from "./spool.ts";

const identifier = optional(line("What the job is known by. Default: its command."));

async function edit(context: Context, owner: string, make: (tab: Crontab) => Edit): Promise<string> {
  const { outcome, tab } = make(parseCrontab(await readCrontab(context, owner)));
  if (tab) await writeCrontab(context, owner, crontabText(tab));
  return outcome;
}

function describe(job: Job): Data {
  const when = isSpecial(job)
    ? { spec: job.when[0] }
    : Object.fromEntries(FIELDS.map((field, i) => [field, job.when[i]]));
  return {
    ...when,
    identifier: job.identifier ?? null,
    cmd: job.cmd,
    comment: job.comment ?? null,
    commented: job.commented,
  };
}

const jobsOf = (tab: Crontab): Job[] => tab.entries.flatMap(({ job }) => job ?? []);

export const raw_cron = defineFunction({
  summary: "A user's crontab, as text.",
  effect: "reads",
  args: { user },
  run: (args, context) => readCrontab(context, args.user),
});

export const list_tab = defineFunction({
  summary: "A user's crontab: their own lines, and the managed jobs and variables.",
  effect: "reads",
  args: { user },
  async run(args, context) {
    const tab = parseCrontab(await readCrontab(context, args.user));
    const jobs = (wanted: boolean): Data[] =>
      jobsOf(tab)
        .filter((job) => isSpecial(job) === wanted)
        .map(describe);
    return {
      pre: tab.own,
      crons: jobs(false),
      special: jobs(true),
      env: tab.entries.flatMap(({ variable }) => variable ?? []),
    };
  },
});

export const get_entry = defineFunction({
  summary: "A managed job, by its identifier or else its command. False if there is none.",
  effect: "reads",
  args: { user, identifier, cmd: optional(cmd) },
  async run(args, context) {
    const jobs = jobsOf(parseCrontab(await readCrontab(context, args.user)));
    const found = jobs.find((job) => (args.identifier ? job.identifier === args.identifier : job.cmd === args.cmd));
    return found ? describe(found) : false;
  },
});

export const set_job = defineFunction({
  summary: "Add or change a job. Gives `new`, `updated` or `present`.",
  effect: "idempotent",
  args: { user, ...times, cmd, commented, comment, identifier },
  run: (args, context) =>
    edit(context, args.user, (tab) => setJob(tab, { ...args, when: FIELDS.map((field) => args[field]) })),
});

export const set_special = defineFunction({
  summary: "Add or change a job that runs at a word such as `@reboot`.",
  effect: "idempotent",
  args: { user, special: special("The word."), cmd, commented, comment, identifier },
  run: (args, context) => edit(context, args.user, (tab) => setJob(tab, { ...args, when: [args.special] })),
});

export const rm_job = defineFunction({
  summary: "Remove a job, if it has those of the five fields that are given. Gives `removed` or `absent`.",
  effect: "idempotent",
  args: { user, cmd, ...timesAs((field) => optional(field)), identifier },
  run(args, context) {
    const when = FIELDS.map((field) => args[field]);
    return edit(context, args.user, (tab) => removeJob(tab, args.cmd, args.identifier, when));
  },
});

export const rm_special = defineFunction({
  summary: "Remove a job that runs at a word such as `@reboot`.",
  effect: "idempotent",
  args: { user, cmd, special: optional(special("Remove it only if it has this word.")), identifier },
  run: (args, context) => edit(context, args.user, (tab) => removeJob(tab, args.cmd, args.identifier, [args.special])),
});

export const set_env = defineFunction({
  summary: "Set a variable in a crontab.",
  effect: "idempotent",
  args: { user, name: variableName, value: optional(line("Its value.")) },
  run: (args, context) => edit(context, args.user, (tab) => setVariable(tab, args.name, args.value)),
});

export const rm_env = defineFunction({
  summary: "Remove a variable from a crontab.",
  effect: "idempotent",
  args: { user, name: variableName },
  run: (args, context) => edit(context, args.user, (tab) => removeVariable(tab, args.name)),
});

export const write_cron_file = defineFunction({
  summary: "Replace a user's crontab with a file on the minion.",
  effect: "idempotent",
  args: { user, path: absolutePath("The file.") },
  async run(args, context) {
    await writeCrontab(context, args.user, cleanCrontab(decodeText(fs.readFileSync(args.path), args.path)));
    return true;
  },
});

export { list_tab as ls, rm_job as rm };
