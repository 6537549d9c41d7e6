import type { Config } from "../../shared/config/config.ts";
import type { Logger } from "../../shared/host/log.ts";
import type { Dispatch } from "../../shared/protocol/peer.ts";
import type { Data, Dict } from "../../shared/values/value.ts";
import type { Jobs } from "../daemon/jobs.ts";

/** What the schedule and beacons need of the daemon. */
export interface DutyHost {
  readonly config: Config;
  readonly log: Logger;
  /** Answers the workers. */
  readonly dispatch: Dispatch;
  jobs(): Jobs;
  /** There is no pillar until the master has been reached. */
  inForce(): { grains: Dict; pillar?: Dict; environment: Dict };
  /** Reaches the master's asks. A repeatable one waits for the master for ever. Absent with `master_type: disable`. */
  readonly tell?: (method: string, params: Data, isRepeatable: boolean) => Promise<unknown>;
}
