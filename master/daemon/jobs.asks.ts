import { anyValue, dict, integer, listOf, optional, text } from "../../shared/functions/args.ts";
import { toDict } from "../../shared/values/value.ts";
import { defineAsk } from "../services.ts";

export const report = defineAsk({
  summary: "Keep, as a job, what this minion has run by itself. Gives the job's id.",
  args: {
    fun: text(),
    arg: listOf(anyValue()),
    kwarg: dict(),
    value: anyValue(),
    retcode: integer(),
    output: optional(text()),
    metadata: optional(anyValue()),
  },
  run({ fun, arg, kwarg, metadata, ...outcome }, { jobs, minion }) {
    const extra = metadata === undefined ? undefined : toDict({ metadata });
    return jobs.report(minion, { call: { function: fun, args: arg, kwargs: kwarg }, extra }, outcome);
  },
});
