import type { Outcome } from "../../shared/functions/call.ts";
import type { Call, Returners } from "../../shared/functions/fleet.ts";
import { prepareReturn } from "../../shared/returners/job.ts";
import type { Dict } from "../../shared/values/value.ts";
import { defineTask } from "./task.ts";

export const giveReturn = defineTask({
  summary: "Give a scheduled runner's result to its returners.",
  run: (asked: { call: Call; outcome: Outcome; returners: Returners; metadata?: Dict }, context) =>
    prepareReturn(context, asked.call, asked.returners, asked.metadata)(asked.outcome),
});
