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
  async run({ fun, arg, kwarg, metadata, ...outcome }, { jobs, eventRates, minion }) {
    eventRates.spend(minion);
    const extra = metadata === undefined ? undefined : toDict({ metadata });
    const [jid, call] = [jobs.newJid(), { function: fun, args: arg, kwargs: kwarg }];
    const job = { jid, call, extra, target: { expression: minion, type: "glob" }, user: `minion:${minion}` };
    const status = outcome.retcode === 0 ? "succeeded" : "failed";
    await jobs.note(job, { reply: { ...outcome, minion, jid, status } });
    return jid;
  },
});
