import type { Context } from "../../../shared/functions/context.ts";
import { defineState, type Plan } from "../../../shared/functions/state.ts";
import { type Editor, planEdit } from "../../duties/edit.ts";
import {
  about,
  adding,
  aliases,
  enabling,
  ITEM,
  itemMaker,
  modifying,
  name,
  offline,
  persist,
  removing,
} from "./edits.ts";

const args = { name, persist, offline };

const planFor = (
  given: { name: string; persist: boolean },
  context: Context,
  ifThere: Editor,
  ifNot?: Editor,
): Promise<Plan> =>
  planEdit(context, "schedule", { name: given.name, save: given.persist }, (table) =>
    table.all.has(given.name) ? ifThere(table) : (ifNot?.(table) ?? `${about(given.name)} is not in the schedule.`),
  );

export const present = defineState({
  summary: "Keep a job in the minion's schedule.",
  args: { ...args, ...ITEM },
  aliases,
  async plan(given, context) {
    const make = await itemMaker(context);
    return planFor(
      given,
      context,
      (table) => modifying(table, given, make),
      (table) => adding(table, given.name, make(given)),
    );
  },
});

export const absent = defineState({
  summary: "Keep a job out of the minion's schedule.",
  args,
  plan: (given, context) => planFor(given, context, removing(given.name)),
});

export const enabled = defineState({
  summary: "Keep a scheduled job enabled, if it is there.",
  args,
  plan: (given, context) => planFor(given, context, enabling(given.name, true)),
});

export const disabled = defineState({
  summary: "Keep a scheduled job disabled, if it is there.",
  args,
  plan: (given, context) => planFor(given, context, enabling(given.name, false)),
});
