// Arguments and steps that several runners share.
import { anyValue, number, optional, text } from "../../shared/functions/args.ts";
import type { Call, Reply, Target } from "../../shared/functions/fleet.ts";
import type { Value } from "../../shared/values/value.ts";
import type { KnownMinion } from "../keys/keys.ts";
import type { Master, RunnerContext } from "../services.ts";

export const TGT = anyValue("The minions.");
export const TGT_TYPE = optional(text("The kind of target, such as glob, list, grain or compound."), "glob");
export const TIMEOUT = optional(number("Seconds to wait for a minion that is away. Default: the option `timeout`."));

export interface Targeted {
  readonly tgt: Value;
  readonly tgt_type: string;
}

export const targetOf = ({ tgt, tgt_type }: Targeted): Target => ({ expression: tgt, type: tgt_type });

export async function minionsOf(master: Master, targeted: Targeted): Promise<KnownMinion[]> {
  const ids = new Set(await master.minions.resolve(targetOf(targeted)));
  return (await master.minions.list()).filter(({ id }) => ids.has(id));
}

export const bareCall = (name: string): Call => ({ function: name, args: [], kwargs: new Map() });

/** Runs a job to its end. */
export async function ask(
  context: RunnerContext,
  target: Target,
  call: Call,
  timeoutSeconds?: number,
): Promise<Reply[]> {
  return (await context.jobs.publish({ call, target, user: context.user, timeoutSeconds })).wait();
}
