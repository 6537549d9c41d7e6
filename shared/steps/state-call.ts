// The job that applies states on a minion.
import { anyValue, type Bound, dict, flag, optional, secret, text, words } from "../functions/args.ts";
import type { Call } from "../functions/fleet.ts";
import { toDict } from "../values/value.ts";

export const WHAT_TO_APPLY = {
  highstate: optional(flag("Apply the highstate. It wins over `top` and `sls`."), false),
  top: optional(text("Apply what this top file assigns. It wins over `sls`.")),
  sls: optional(words("The SLS files to apply."), []),
  saltenv: optional(text("The environment of the SLS files.")),
  pillar: optional(secret(dict("Pillar data for this state run."))),
  pillarenv: optional(text("The environment of the minions' pillar.")),
  exclude: optional(anyValue("SLS files or state ids to leave out.")),
};

export type StateRun = Bound<typeof WHAT_TO_APPLY> & { readonly queue: boolean; readonly concurrent?: boolean };

export function stateCall(args: StateRun, test: boolean | undefined): Call {
  const { highstate, top, sls, saltenv, pillar, pillarenv, exclude, queue, concurrent } = args;
  const kwargs = toDict({
    test,
    pillar: pillar?.size ? pillar : undefined,
    pillarenv,
    saltenv,
    exclude: exclude ?? undefined,
    queue,
    concurrent: concurrent || undefined,
  });
  if (highstate) return { function: "state.highstate", args: [], kwargs };
  return { function: top ? "state.top" : "state.sls", args: [top || sls.join(",")], kwargs };
}
