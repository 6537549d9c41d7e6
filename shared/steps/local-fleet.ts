import { messageOf, UserError } from "../errors.ts";
import { invoke, type Outcome } from "../functions/call.ts";
import type { Context } from "../functions/context.ts";
import type { Call, Fleet, Reply } from "../functions/fleet.ts";
import { prepareReturn } from "../returners/job.ts";

function needsMaster(what: string): never {
  throw new UserError(`${what} a master. Run this with \`master orch\` or \`salt-run state.orch\`.`);
}

async function runHere(context: Context, call: Call): Promise<Outcome> {
  try {
    return await invoke({ ...context, journal: undefined }, call.function, call.args, call.kwargs);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { value: messageOf(error), retcode: 1 };
  }
}

/** A masterless minion as a fleet of one, which every target names. */
function localFleet(context: Context): Fleet {
  const minion = context.config.id;
  return {
    resolve: async ({ ssh }) => (ssh ? needsMaster("Steps over SSH need") : [minion]),
    newJid: async () => context.job.jid,
    async run(_minions, call, options = {}) {
      const giveReturn = options.returners && prepareReturn(context, call, options.returners);
      const outcome = await runHere(context, call);
      await giveReturn?.(outcome);
      const reply: Reply = {
        ...outcome,
        minion,
        jid: context.job.jid,
        status: outcome.retcode ? "failed" : "succeeded",
      };
      options.onReply?.(reply);
      return [reply];
    },
    runner: async () => needsMaster("Runners need"),
    wheel: async () => needsMaster("Wheel functions need"),
    repeatable: async () => false,
    events: async () => needsMaster("Waiting for events needs"),
    presence: async () => needsMaster("Waiting for a minion needs"),
  };
}

/** The fleet that a context's steps go to. A minion that has a master commands no other minion, and not itself either. */
export function fleetOf(context: Context): Fleet {
  if (context.fleet) return context.fleet;
  return context.upstream
    ? needsMaster("On a minion that is not masterless, orchestration steps need")
    : localFleet(context);
}
