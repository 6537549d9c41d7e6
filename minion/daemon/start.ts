// What a minion wants done once for each start of its daemon.
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { flag, readAs } from "../../shared/functions/args.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import type { StartWishes } from "../../shared/protocol/messages.ts";
import { toDict } from "../../shared/values/value.ts";
import { startOptions } from "./start.options.ts";

function startupStates(config: Config): Call | undefined {
  const { startup_states: wanted, sls_list, top_file } = startOptions.read(config);
  if (wanted === undefined || readAs(flag(), wanted) === false) return undefined;
  // A reaction to the same start may be applying states too.
  const kwargs = toDict({ queue: true });
  if (wanted !== "sls" && wanted !== "top") return { function: "state.highstate", args: [], kwargs };
  const [option, what] = wanted === "sls" ? ["sls_list", sls_list.join(",")] : ["top_file", top_file];
  if (what) return { function: `state.${wanted}`, args: [what], kwargs };
  throw new UserError(`'startup_states: ${wanted}' needs the option ${option}.`, config.places.get("startup_states"));
}

export function startWishes(config: Config): StartWishes {
  const { enable_legacy_startup_events, start_event_grains } = startOptions.read(config);
  return { legacyEvent: enable_legacy_startup_events, grains: start_event_grains, states: startupStates(config) };
}
