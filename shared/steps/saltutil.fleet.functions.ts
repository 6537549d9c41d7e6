// How a template or a `module.run` on the master reaches runners, wheel functions and minions. Each journals its own
// effects, and so may be repeated.
import { UserError } from "../errors.ts";
import { anyValue, dict, flag, keywords, number, optional, rest, text, unsupported, words } from "../functions/args.ts";
import type { Outcome } from "../functions/call.ts";
import type { Context } from "../functions/context.ts";
import type { Call, Fleet } from "../functions/fleet.ts";
import { defineFunction, withStatus } from "../functions/function.ts";
import { journalOf } from "../functions/journal.ts";
import { type Data, toDict } from "../values/value.ts";
import { callOf } from "./calls.ts";
import { answered } from "./causes.ts";
import { dispatch } from "./dispatch.ts";
import { callMaster } from "./on-master.ts";
import { countOrShare } from "./on-minions.ts";

function masterFleet({ fleet }: Context, name: string): Fleet {
  if (fleet) return fleet;
  throw new UserError(
    `saltutil.${name} runs only on the master: in an orchestration, a pillar file or 'salt-run salt.cmd'.`,
  );
}

/** A return with what Salt says about the job around it. */
const inFull = (kind: string, call: Call, { value, retcode }: Outcome, { job }: Context): Data => ({
  fun: `${kind}.${call.function}`,
  jid: job.jid,
  user: job.user,
  fun_args: call.kwargs.size ? [...call.args, call.kwargs] : call.args,
  _stamp: new Date().toISOString().replace("Z", "000"),
  return: value,
  success: !retcode,
});

export const runner = defineFunction({
  summary: "Run a runner, and give its return.",
  notes: "Only on the master.",
  args: {
    name: text("The runner."),
    arg: optional(anyValue("Its positional arguments.")),
    kwarg: optional(dict("Its keyword arguments.")),
    full_return: optional(flag("Give the return under `return`, beside `success` and the job's details."), false),
    saltenv: optional(text("Its keyword argument `saltenv`.")),
    jid: unsupported("the master gives each job its id."),
    kwargs: keywords("More keyword arguments."),
  },
  effect: "idempotent",
  async run({ name, arg, kwarg, full_return, saltenv, kwargs }, context) {
    masterFleet(context, "runner");
    const call = callOf(name, arg, kwarg, kwargs, toDict({ saltenv }));
    const outcome = await callMaster(context, "runner", call);
    return withStatus(full_return ? inFull("runner", call, outcome, context) : outcome.value, outcome.retcode);
  },
});

export const wheel = defineFunction({
  summary: "Run a wheel function, and give its return under `return`.",
  notes: "Only on the master.",
  args: {
    name: text("The wheel function."),
    args: rest(anyValue("Its positional arguments.")),
    kwargs: keywords("Its keyword arguments."),
  },
  effect: "idempotent",
  async run({ name, args, kwargs }, context) {
    masterFleet(context, "wheel");
    const call = { function: name, args, kwargs };
    const outcome = await callMaster(context, "wheel", call);
    return withStatus(inFull("wheel", call, outcome, context), outcome.retcode);
  },
});

export const cmd = defineFunction({
  summary: "Run a function on minions, and give each one's `ret`, `retcode` and `jid`.",
  notes:
    "Only on the master. A minion that gave no answer has `failed: True`, and the status is 1 unless all succeeded.",
  args: {
    tgt: anyValue("The minions."),
    fun: text("The function."),
    arg: optional(anyValue("Its positional arguments.")),
    timeout: optional(number("Seconds to wait for a minion that is away.")),
    tgt_type: optional(text("The kind of target."), "glob"),
    ret: optional(words("Returners."), []),
    kwarg: optional(dict("Its keyword arguments.")),
    ssh: optional(flag("`tgt` names hosts of the roster, which are reached over SSH."), false),
    batch: optional(countOrShare("How many minions work at once.")),
  },
  effect: "idempotent",
  async run({ tgt, fun, arg, timeout, tgt_type, ret, kwarg, ssh, batch }, context) {
    const target = { expression: tgt, type: tgt_type, ...(ssh && { ssh }) };
    const fleet = masterFleet(context, "cmd");
    const minions = await journalOf(context).step("minions", () => fleet.resolve(target), { idempotent: true });
    const { verdicts, untouched } = await dispatch(context, "saltutil.cmd", {
      minions,
      target,
      call: callOf(fun, arg, kwarg),
      window: batch?.(minions.length),
      timeoutSeconds: timeout,
      returners: ret.length ? { names: ret } : undefined,
    });
    const returns = verdicts.map((one) => {
      const { value, retcode, jid, output } = one;
      return [one.minion, { ret: value, retcode, jid, out: output, failed: answered(one) ? undefined : true }] as const;
    });
    const failed = !verdicts.length || untouched.length > 0 || verdicts.some(({ cause }) => cause);
    return withStatus(new Map(returns), Number(failed));
  },
});
