// A minion's result on its way to returners.
import { call as callFunction, type Outcome } from "../functions/call.ts";
import type { Context } from "../functions/context.ts";
import type { Call, Returners } from "../functions/fleet.ts";
import { argumentList, maskAnswer, maskCall } from "../functions/secrets.ts";
import { type Dict, toDict, type Value } from "../values/value.ts";
import { checkReturners } from "./request.ts";
import { standingReturners } from "./returners.options.ts";
import { send } from "./send.ts";

/** To be called before the job starts, so that a wrong name stops it. Gives the way to send its result. */
export function prepareReturn(
  context: Context,
  call: Call,
  asked: Returners,
  metadata?: Value,
): (outcome: Outcome) => Promise<void> {
  const { config, job } = context;
  const names = checkReturners({ ...asked, names: [...asked.names, ...standingReturners.read(config).return] });
  const option = (name: string): Promise<Value> => callFunction(context, "config.option", [name, null]);
  return async ({ value, retcode, output }) => {
    const shown = maskCall(call, await context.functions.find(call.function));
    const recordFor = (name: string): Dict =>
      toDict({
        success: retcode === 0,
        // An answer that is itself a secret goes only where this very job said.
        return: asked.names.includes(name) ? value : maskAnswer(call, value),
        ...{ retcode, jid: job.jid, fun: call.function, fun_args: argumentList(shown), id: config.id },
        ...{ out: output, metadata, ret_config: asked.config },
      });
    await Promise.all(names.map((name) => send(name, [recordFor(name)], { ...context, option }, asked)));
  };
}
