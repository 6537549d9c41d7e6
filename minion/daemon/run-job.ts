// Turns a master's call into a result, in a worker or in the daemon. It never throws.

import { messageOf, UnknownFunctionError, UserError } from "../../shared/errors.ts";
import type { Context } from "../../shared/functions/context.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { withKeywords } from "../../shared/functions/keywords.ts";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { asList, type Dict, truthy } from "../../shared/values/value.ts";
import type { RunningJob } from "../job.ts";
import { perform } from "../perform.ts";
import { returnsOf } from "../returns.ts";

export const lostResult = (jid: string, why: string): ResultMessage => ({
  jid,
  value: `The job was cut off, and may be done in part. ${why}`,
  retcode: 1,
  lost: true,
});

/** Why a call may not run, if grains or pillar have put the minion in blackout. */
export function blackoutRefusal(call: Call, sources: readonly Dict[]): string | undefined {
  const inForce = sources.filter((source) => truthy(source.get("minion_blackout")));
  const isAllowed = (source: Dict): boolean => asList(source.get("minion_blackout_whitelist")).includes(call.function);
  if (call.function === "saltutil.refresh_pillar" || inForce.every(isAllowed)) return undefined;
  const allowed = "Only saltutil.refresh_pillar and the functions in minion_blackout_whitelist run";
  return `ERROR: Minion in blackout mode. ${allowed} until minion_blackout is False in its pillar and grains.`;
}

async function resultOf(context: Context, call: Call): Promise<ResultMessage> {
  const { jid } = context.job;
  try {
    return { jid, ...(await perform(context, withKeywords(call, await context.functions.get(call.function)))) };
  } catch (error) {
    if (!(error instanceof UserError))
      context.log.error(`${call.function} failed: ${(error as Error)?.stack ?? error}`);
    return { jid, value: `${error instanceof UnknownFunctionError ? "" : "ERROR: "}${messageOf(error)}`, retcode: 1 };
  }
}

export const notStarted = (jid: string, error: unknown): ResultMessage => ({
  jid,
  value: `ERROR: The job was not started: ${messageOf(error)}`,
  retcode: 1,
});

/** Returners get the result once the master has it, so a slow one delays no verdict. */
export async function runJob(context: Context, job: RunningJob, call: Call, extra?: Dict): Promise<ResultMessage> {
  try {
    const giveReturn = await returnsOf(context, call, extra);
    const result = await resultOf(context, call);
    if (giveReturn) job.firstAfterwards(() => giveReturn(result));
    return result;
  } catch (error) {
    return notStarted(job.jid, error);
  }
}
