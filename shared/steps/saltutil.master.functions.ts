// How templates and `module.run` reach the master's services. Each journals its own effects, and so may be repeated.
import { anyValue, dict, flag, keywords, number, optional, rest, text, unsupported, words } from "../functions/args.ts";
import type { Outcome } from "../functions/call.ts";
import type { Context } from "../functions/context.ts";
import type { Call } from "../functions/fleet.ts";
import { defineFunction, withStatus } from "../functions/function.ts";
import { journalOf } from "../functions/journal.ts";
import type { Data } from "../values/value.ts";
import { callOf } from "./calls.ts";
import { answered } from "./causes.ts";
import { dispatch } from "./dispatch.ts";
import { fleetOf } from "./local-fleet.ts";
import { callMaster, outcomeFailed } from "./on-master.ts";
import { MINION_ARGS, targetOf } from "./on-minions.ts";
import { orchestrations } from "./orchestrations.ts";

const inFull = ({ job }: Context, kind: string, call: Call, outcome: Outcome): Data => ({
  fun: `${kind}.${call.function}`,
  jid: job.jid,
  user: job.user,
  return: outcome.value,
  success: !outcomeFailed(outcome),
});

export const runner = defineFunction({
  summary: "Run a runner. It works on the master: in an orchestration, a reactor or a pillar.",
  args: {
    name: text("The runner."),
    arg: optional(anyValue("Its positional arguments.")),
    kwarg: optional(dict("Its keyword arguments.")),
    full_return: optional(flag("Give a mapping with `return` and `success`."), false),
    saltenv: optional(text("The environment, for a runner that takes one.")),
    jid: unsupported("the master gives each job its id."),
    kwargs: keywords("More keyword arguments."),
  },
  effect: "idempotent",
  async run({ name, arg, kwarg, full_return, saltenv, kwargs }, context) {
    const call = callOf(name, arg, kwarg, kwargs);
    if (saltenv && (saltenv !== "base" || orchestrations.has(name))) call.kwargs.set("saltenv", saltenv);
    const outcome = await callMaster(context, "runner", call);
    return withStatus(full_return ? inFull(context, "runner", call, outcome) : outcome.value, outcome.retcode);
  },
});

export const wheel = defineFunction({
  summary: "Run a wheel function. It works on the master only.",
  args: {
    name: text("The wheel function."),
    args: rest(anyValue("Its positional arguments.")),
    kwargs: keywords("Its keyword arguments."),
  },
  effect: "idempotent",
  async run({ name, args, kwargs }, context) {
    const call = { function: name, args, kwargs };
    const outcome = await callMaster(context, "wheel", call);
    return withStatus(inFull(context, "wheel", call, outcome), outcome.retcode);
  },
});

export const cmd = defineFunction({
  summary: "Run a function on minions, and give `ret`, `retcode` and `jid` for each that answers. Master only.",
  args: {
    tgt: MINION_ARGS.tgt,
    fun: text("The function."),
    arg: optional(anyValue("Its positional arguments.")),
    timeout: optional(number("Seconds to wait for a minion that is away.")),
    tgt_type: MINION_ARGS.tgt_type,
    ret: optional(words("Returners that get each minion's result."), []),
    kwarg: optional(dict("Its keyword arguments.")),
    ssh: MINION_ARGS.ssh,
    batch: MINION_ARGS.batch,
  },
  effect: "idempotent",
  async run(args, context) {
    const target = targetOf(args);
    const resolve = (): Promise<string[]> => fleetOf(context).resolve(target);
    const minions = await journalOf(context).step("minions", resolve, { idempotent: true });
    const { verdicts, untouched } = await dispatch(context, args.fun, {
      minions,
      target,
      call: callOf(args.fun, args.arg, args.kwarg),
      window: args.batch?.(minions.length),
      timeoutSeconds: args.timeout,
      returners: args.ret.length ? { names: args.ret } : undefined,
    });
    const returns = verdicts
      .filter(answered)
      .map(({ minion, value, retcode, jid }) => [minion, { ret: value, retcode, jid }] as const);
    return withStatus(new Map(returns), Number(untouched.length > 0 || verdicts.some(({ cause }) => cause)));
  },
});
