import type { Call } from "../../shared/functions/fleet.ts";
import type { Reach } from "../jobs/fan-out.ts";
import type { Master } from "../services.ts";
import type { Principal } from "./principal.ts";

/** For `chooseMinions` and `fanOut`: all the calls are checked before the first is sent, and each job again. */
export const reachOf = (
  principal: Principal,
  calls: readonly Call[],
  { stopping }: Pick<Master, "stopping">,
): Reach => ({
  minions: { resolve: (target) => principal.checkJob(calls, target), list: () => principal.minions.list() },
  jobs: principal,
  stopping,
});
