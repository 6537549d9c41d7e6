import { anyValue, keywords, oneOf, optional, rest, text } from "../../shared/functions/args.ts";
import { withStatus } from "../../shared/functions/function.ts";
import { answered } from "../../shared/steps/causes.ts";
import { str } from "../../shared/values/repr.ts";
import { returnOf } from "../jobs/silence.ts";
import { defineRunner } from "../services.ts";
import { ask, TGT, targetOf } from "./common.ts";

export const hash = defineRunner({
  summary: "Run a function on minions, and pool those that return the same.",
  notes: "The status is 1 if nothing matched, or a minion gave no answer.",
  args: {
    tgt: TGT,
    fun: text("The function."),
    args: rest(anyValue("Its positional arguments.")),
    tgt_type: optional(text("The kind of target."), "compound"),
    survey_sort: optional(oneOf(["down", "up"], "Whether the largest pool comes first, or last."), "down"),
    kwargs: keywords("Its keyword arguments."),
  },
  async run({ fun, args, kwargs, survey_sort, ...targeted }, context) {
    const replies = await ask(context, targetOf(targeted), { function: fun, args, kwargs });
    const pools = new Map<string, string[]>();
    for (const reply of replies.toSorted((a, b) => (a.minion < b.minion ? -1 : 1))) {
      const result = str(returnOf(reply));
      const pool = pools.get(result) ?? [];
      pool.push(reply.minion);
      pools.set(result, pool);
    }
    const direction = survey_sort === "up" ? 1 : -1;
    const listed = [...pools]
      .map(([result, pool]) => ({ pool, result }))
      .sort((a, b) => direction * (a.pool.length - b.pool.length));
    return withStatus(listed, Number(!replies.length || !replies.every(answered)));
  },
});
