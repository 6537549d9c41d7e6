import { describeAll } from "../../shared/functions/describe.ts";
import { isDict } from "../../shared/values/value.ts";
import { defineRunner } from "../services.ts";
import { ask, bareCall } from "./common.ts";

export const runner = defineRunner({
  summary: "Describe every runner.",
  effect: "reads",
  args: {},
  run: (_, { runners }) => describeAll(runners, []),
});

export const wheel = defineRunner({
  summary: "Describe every wheel function.",
  effect: "reads",
  args: {},
  run: (_, { wheels }) => describeAll(wheels, []),
});

export const execution = defineRunner({
  summary: "Describe every execution function that a minion has.",
  effect: "reads",
  args: {},
  async run(_, context) {
    const replies = await ask(context, { expression: "*", type: "glob" }, bareCall("sys.doc"));
    return new Map(replies.flatMap(({ value }) => (isDict(value) ? [...value] : [])));
  },
});
