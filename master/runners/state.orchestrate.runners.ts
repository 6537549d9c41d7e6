import type { Bound } from "../../shared/functions/args.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { type FunctionDefinition, withStatus } from "../../shared/functions/function.ts";
import * as shared from "../../shared/steps/orchestrations.ts";
import { type Data, type Dict, toDict } from "../../shared/values/value.ts";
import type { show } from "../runs/runs.tasks.ts";
import { runsOf } from "../runs/runs.ts";
import { defineRunner, type RunnerContext, type RunnerDefinition } from "../services.ts";

/** A runner with the arguments of a definition that runs in a worker, which `send` hands them to. */
function forwarded(
  name: string,
  { summary, notes, args, output, effect }: FunctionDefinition,
  send: (call: Call, context: RunnerContext) => Promise<Outcome>,
): RunnerDefinition {
  return defineRunner({
    summary,
    notes,
    args,
    output,
    effect: effect === "reads" ? effect : undefined,
    async run({ kwargs: more, ...named }: Bound<typeof args>, context) {
      const kwargs = new Map([...toDict(named as Record<string, Data>), ...((more as Dict | undefined) ?? [])]);
      const { value, retcode } = await send({ function: name, args: [], kwargs }, context);
      return withStatus(value, retcode);
    },
  });
}

const asRun = (call: Call, context: RunnerContext): Promise<Outcome> =>
  runsOf(context).run({ id: context.jid, call, user: context.user });

export const orchestrate = forwarded("state.orchestrate", shared.orchestrate, asRun);
export const orchestrate_single = forwarded("state.orchestrate_single", shared.orchestrateSingle, asRun);
export const orchestrate_high = forwarded("state.orchestrate_high", shared.orchestrateHigh, asRun);

export const orchestrate_show_sls = forwarded(
  "state.orchestrate_show_sls",
  shared.orchestrateShowSls,
  (call, { workers, jid, user, signal }) => workers.run<typeof show>("runs.show", call, { jid, user, signal }),
);

export { orchestrate as orch, orchestrate as sls, orchestrate_show_sls as orch_show_sls };
