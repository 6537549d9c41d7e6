import { dict, flag, optional } from "../../shared/functions/args.ts";
import { withStatus } from "../../shared/functions/function.ts";
import { MINE_QUERY } from "../../shared/functions/mine.ts";
import { toDict } from "../../shared/values/value.ts";
import { readMine } from "../keys/mine.ts";
import { defineRunner } from "../services.ts";
import { ask, TGT, TGT_TYPE, targetOf } from "./common.ts";

export const get = defineRunner({
  summary: "Read the mine. The master may read every entry.",
  effect: "reads",
  args: MINE_QUERY,
  aliases: { expr_form: "tgt_type" },
  run: (args, master) => readMine(master, targetOf(args), args.fun),
});

export const update = defineRunner({
  summary: "Run `mine.update` on minions, and wait for them.",
  effect: "idempotent",
  args: {
    tgt: TGT,
    tgt_type: TGT_TYPE,
    clear: optional(flag("Drop their other entries."), false),
    mine_functions: optional(dict("These, in place of the configured ones.")),
  },
  aliases: { expr_form: "tgt_type" },
  async run({ clear, mine_functions, ...targeted }, master) {
    const replies = await ask(master, targetOf(targeted), {
      function: "mine.update",
      args: [],
      kwargs: toDict({ clear, mine_functions }),
    });
    const values = new Map(replies.map(({ minion, value }) => [minion, value]));
    return withStatus(values, Number(replies.some(({ status }) => status !== "succeeded")));
  },
});
