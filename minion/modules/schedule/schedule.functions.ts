import { UserError } from "../../../shared/errors.ts";
import { flag, oneOf, optional, text } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { dumpYaml } from "../../../shared/render/yaml/dump.ts";
import { SETTINGS } from "../../../shared/schedule/entry.ts";
import { ISO_FORMAT } from "../../../shared/schedule/moments.ts";
import type { JobStatus } from "../../../shared/schedule/timed-job.ts";
import { isEnabled } from "../../../shared/schedule/words.ts";
import { str } from "../../../shared/values/repr.ts";
import { formatDate } from "../../../shared/values/strftime.ts";
import { type Dict, isDict, toDict } from "../../../shared/values/value.ts";
import { withDaemon } from "../../daemon/socket.ts";
import { tableOf } from "../../duties/edit.ts";
import { about, find, name, offline, shown } from "./edits.ts";

const time_fmt = optional(text("The `strftime` format of times."), ISO_FORMAT);

const formatted = (format: string, time: number | undefined): string | undefined =>
  time === undefined ? undefined : formatDate(format, new Date(time));

async function askDaemon({ config }: Context, job: string, run = false): Promise<JobStatus | undefined> {
  let status: JobStatus | undefined;
  await withDaemon(config, async (ask) => {
    status = await ask("scheduled", { name: job, run });
  });
  return status;
}

export const list = defineFunction({
  summary: "The scheduled jobs, by name.",
  effect: "reads",
  args: {
    show_all: optional(flag("Include those whose name starts with two underscores."), false),
    show_disabled: optional(flag("Include those that are disabled."), true),
    where: optional(oneOf(["opts", "pillar"], "Only the minion's own, or only the pillar's.")),
    return_yaml: optional(flag("Give YAML text, which also says whether each job is `saved`."), true),
    offline,
  },
  async run({ show_all, show_disabled, where, return_yaml }, context) {
    const table = await tableOf(context, "schedule");
    const [schedule, own]: [Dict, Dict] = [new Map(), table.own];
    for (const [job, entry] of where === "pillar" ? table.fromPillar : where ? own : table.all) {
      if (SETTINGS.includes(job) || !isDict(entry)) schedule.set(job, entry);
      else if ((show_all || !str(job).startsWith("__")) && (show_disabled || isEnabled(entry)))
        schedule.set(job, return_yaml ? shown(entry).set("saved", own.has(job) && table.isSaved(job)) : shown(entry));
    }
    return return_yaml ? dumpYaml(toDict({ schedule })) : schedule;
  },
});

export const is_enabled = defineFunction({
  summary: "A job's entry, which is empty if there is no such job. With no name, whether the schedule is enabled.",
  effect: "reads",
  args: { name: optional(name) },
  async run({ name: job }, context) {
    const { all } = await tableOf(context, "schedule");
    if (!job) return isEnabled(all);
    const entry = all.get(job);
    return isDict(entry) ? shown(entry) : {};
  },
});

export const run_job = defineFunction({
  summary: "Start a scheduled job now. Its result goes where a scheduled turn's does.",
  args: { name, force: optional(flag("Even if it is disabled."), false) },
  async run({ name: job, force }, context) {
    try {
      if (!isEnabled(find(await tableOf(context, "schedule"), job)) && !force)
        return { result: true, comment: `${about(job)} is disabled, and was not started. Add force=True.` };
      if (await askDaemon(context, job, true)) return { result: true, comment: `${about(job)} was started.` };
      return { result: false, comment: `${about(job)} was not started: the minion's daemon is not running.` };
    } catch (error) {
      if (error instanceof UserError) return { result: false, comment: error.message };
      throw error;
    }
  },
});

export const show_next_fire_time = defineFunction({
  summary: "When a job is next due, splay included.",
  effect: "reads",
  args: { name, time_fmt },
  async run({ name: job, time_fmt: format }, context) {
    const next_fire_time = formatted(format, (await askDaemon(context, job))?.next);
    return { result: true, next_fire_time, comment: next_fire_time ? undefined : `${about(job)} has no turn to come.` };
  },
});

export const job_status = defineFunction({
  summary: "A job's entry, with its last and next turn, why it last skipped one, and what is wrong with it.",
  effect: "reads",
  args: { name, time_fmt },
  async run({ name: job, time_fmt: format }, context) {
    const entry = (await tableOf(context, "schedule")).all.get(job);
    if (entry === undefined) return {};
    const { next, lastRun, skipReason, error } = (await askDaemon(context, job)) ?? {};
    const times = { _next_fire_time: formatted(format, next) ?? null, _last_run: formatted(format, lastRun) };
    return new Map([...(isDict(entry) ? entry : []), ...toDict({ ...times, _skip_reason: skipReason, _error: error })]);
  },
});

export const reload = defineFunction({
  summary: "Refresh the pillar, and take in its schedule.",
  notes: "The configuration files are read again on SIGHUP.",
  effect: "idempotent",
  args: {},
  async run(_, context) {
    await call(context, "saltutil.refresh_pillar");
    return { result: true, comment: ["The schedule was reloaded."] };
  },
});
