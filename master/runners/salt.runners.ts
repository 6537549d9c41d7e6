import { anyValue, dict, flag, keywords, optional, rest, text, unsupported } from "../../shared/functions/args.ts";
import { withStatus } from "../../shared/functions/function.ts";
import { callOf } from "../../shared/steps/calls.ts";
import { toDict } from "../../shared/values/value.ts";
import { returnOf } from "../jobs/silence.ts";
import { defineRunner } from "../services.ts";
import { TGT, TGT_TYPE, TIMEOUT, targetOf } from "./common.ts";

export const cmd = defineRunner({
  summary: "Run an execution function on the master itself.",
  args: {
    fun: text("The function."),
    args: rest(anyValue("Its positional arguments.")),
    with_pillar: optional(flag("Has no part to play: the master's pillar is compiled whenever a function reads it.")),
    kwargs: keywords("Its keyword arguments."),
  },
  async run({ fun, args, kwargs }, { execute, user, jid, signal }) {
    const { value, retcode } = await execute({ function: fun, args, kwargs }, { user, jid, signal });
    return withStatus(value, retcode);
  },
});

export const execute = defineRunner({
  summary: "Run a function on minions, and give each one's return.",
  notes: "The status is 1 unless every minion succeeded.",
  args: {
    tgt: TGT,
    fun: text("The function."),
    arg: optional(anyValue("Its positional arguments.")),
    timeout: TIMEOUT,
    tgt_type: TGT_TYPE,
    ret: optional(text("Returners, between commas.")),
    jid: unsupported("the master gives each job its id."),
    kwarg: optional(dict("Its keyword arguments.")),
  },
  async run(args, { jobs, user }) {
    const [call, extra] = [callOf(args.fun, args.arg, args.kwarg), args.ret ? toDict({ ret: args.ret }) : undefined];
    const job = await jobs.publish({ call, target: targetOf(args), user, timeoutSeconds: args.timeout, extra });
    const replies = await job.wait();
    const failed = !replies.length || replies.some(({ status }) => status !== "succeeded");
    return withStatus(new Map(replies.map((reply) => [reply.minion, returnOf(reply)])), Number(failed));
  },
});
