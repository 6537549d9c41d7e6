import { UserError } from "../../../shared/errors.ts";
import { anyValue, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { SETTINGS } from "../../../shared/schedule/entry.ts";
import { ISO_FORMAT } from "../../../shared/schedule/moments.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Data, Value } from "../../../shared/values/value.ts";
import { answer, commit, saving, switching, tableOf, test } from "../../duties/edit.ts";
import { publishCall } from "../publish/publish.ts";
import {
  about,
  adding,
  aliases,
  booking,
  enabling,
  find,
  ITEM,
  itemMaker,
  modifying,
  name,
  offline,
  persist,
  removing,
  shown,
} from "./edits.ts";

const MANNERS = { test, persist, offline };
const current_time = text("The turn's time.");
const time_fmt = optional(text("The `strptime` format of times."), ISO_FORMAT);
const target = anyValue("A glob of minions. The master's option `peer` must allow `schedule.add`.");

export const build_schedule_item = defineFunction({
  summary: "The entry that `schedule.add` would make of these arguments.",
  effect: "reads",
  args: { name, ...ITEM },
  aliases,
  run: async (given, context) => (await itemMaker(context))(given),
});

export const add = defineFunction({
  summary: "Add a job to the schedule.",
  args: { name, ...ITEM, ...MANNERS },
  aliases,
  async run(given, context) {
    const make = await itemMaker(context);
    return answer(context, "schedule", given, (table) => {
      if (table.all.has(given.name)) throw new UserError(`${about(given.name)} exists already. Use schedule.modify.`);
      return adding(table, given.name, make(given));
    });
  },
});

export const modify = defineFunction({
  summary: "Replace a job's entry. Only its function is kept, if none is given.",
  effect: "idempotent",
  args: { name, ...ITEM, ...MANNERS },
  aliases,
  async run(given, context) {
    const make = await itemMaker(context);
    return answer(context, "schedule", given, (table) => modifying(table, given, make));
  },
});

const remove = defineFunction({
  summary: "Take a job out of the schedule.",
  args: { name, ...MANNERS },
  run: (given, context) => answer(context, "schedule", given, removing(given.name)),
});

export { remove as delete };

export const purge = defineFunction({
  summary: "Take every job out of the schedule, but for the pillar's.",
  effect: "idempotent",
  args: MANNERS,
  async run(given, context) {
    const { own } = await tableOf(context, "schedule");
    const jobs = [...own.keys()].filter((job) => !SETTINGS.includes(job) && !str(job).startsWith("__"));
    if (!given.test) await commit(context, "schedule", new Map(jobs.map((job) => [job, null])), given.persist);
    const comment = jobs.map((job) => `${about(str(job))} ${given.test ? "would be" : "was"} removed.`);
    return { result: true, comment, changes: new Map(given.test ? [] : jobs.map((job) => [job, "removed"])) };
  },
});

export const enable_job = defineFunction({
  summary: "Let a job run again.",
  effect: "idempotent",
  args: { name, ...MANNERS },
  run: (given, context) => answer(context, "schedule", given, enabling(given.name, true)),
});

export const disable_job = defineFunction({
  summary: "Keep a job from running.",
  effect: "idempotent",
  args: { name, ...MANNERS },
  run: (given, context) => answer(context, "schedule", given, enabling(given.name, false)),
});

export const enable = defineFunction({
  summary: "Let the schedule run again.",
  effect: "idempotent",
  args: MANNERS,
  run: (given, context) => answer(context, "schedule", given, () => switching("schedule", true, "The schedule")),
});

export const disable = defineFunction({
  summary: "Keep every job of the schedule from running.",
  effect: "idempotent",
  args: MANNERS,
  run: (given, context) => answer(context, "schedule", given, () => switching("schedule", false, "The schedule")),
});

export const save = defineFunction({
  summary: "Keep over a restart what was changed with `persist=False`.",
  effect: "idempotent",
  args: { test },
  run: (given, context) => saving(context, "schedule", given.test),
});

export const skip_job = defineFunction({
  summary: "Skip one turn of a job.",
  args: { name, current_time, time_fmt, ...MANNERS },
  run: (given, context) =>
    answer(
      context,
      "schedule",
      given,
      booking(given.name, { skip_explicit: given.current_time }, given.time_fmt, "skipped"),
    ),
});

export const postpone_job = defineFunction({
  summary: "Move one turn of a job to another time.",
  args: { name, current_time, new_time: text("When to run it instead."), time_fmt, ...MANNERS },
  run(given, context) {
    const times = { skip_explicit: given.current_time, run_explicit: given.new_time };
    return answer(context, "schedule", given, booking(given.name, times, given.time_fmt, "postponed"));
  },
});

async function handOver(
  given: { name: string; target: Value; test: boolean },
  context: Context,
  done: "copied" | "moved",
): Promise<Data> {
  const table = await tableOf(context, "schedule");
  const kwargs = shown(find(table, given.name)).set("name", given.name);
  if (done === "moved") removing(given.name)(table);
  if (given.test) return { result: true, comment: `${about(given.name)} would be ${done}.` };
  const publication = { function: "schedule.add", args: [], kwargs, tgt: given.target, tgt_type: "glob", timeout: 30 };
  const replies = await publishCall(context, publication);
  const refusers = replies.filter(({ retcode }) => retcode).map(({ minion }) => minion);
  if (!replies.length) return { result: false, comment: "No minion answered." };
  if (refusers.length) return { result: false, comment: "These minions did not add the job.", minions: refusers };
  if (done === "moved") await commit(context, "schedule", new Map([[given.name, null]]), true);
  return { result: true, comment: `${about(given.name)} was ${done}.`, minions: replies.map(({ minion }) => minion) };
}

export const copy = defineFunction({
  summary: "Add one of this minion's jobs to the schedules of others.",
  args: { name, target, test },
  run: (given, context) => handOver(given, context, "copied"),
});

export const move = defineFunction({
  summary: "Add one of this minion's jobs to the schedules of others, and take it out of its own.",
  args: { name, target, test },
  run: (given, context) => handOver(given, context, "moved"),
});
