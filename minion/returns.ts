// Most jobs have no returner, and do not pay for loading the code that serves one.
import type { Config } from "../shared/config/config.ts";
import type { Outcome } from "../shared/functions/call.ts";
import type { Context } from "../shared/functions/context.ts";
import type { Call } from "../shared/functions/fleet.ts";
import { type Dict, truthy } from "../shared/values/value.ts";

export const hasReturners = (config: Config, extra?: Dict): boolean =>
  truthy(extra?.get("ret")) || truthy(config.written.get("return"));

/** The way to give a job's outcome to its returners, if it has any. Throws if one of them does not exist. */
export async function returnsOf(
  context: Context,
  call: Call,
  extra?: Dict,
): Promise<((outcome: Outcome) => Promise<void>) | undefined> {
  if (!hasReturners(context.config, extra)) return undefined;
  const [{ prepareReturn }, { returnersIn }] = await Promise.all([
    import("../shared/returners/job.ts"),
    import("../shared/returners/request.ts"),
  ]);
  return prepareReturn(context, call, returnersIn(extra), extra?.get("metadata"));
}
