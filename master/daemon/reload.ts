// Puts a configuration in force in a running master. Links, jobs and runs go on; a run keeps the one it began with.

import type { Config } from "../../shared/config/config.ts";
import { type Reloaded, reloaded } from "../../shared/config/reload.ts";
import { messageOf } from "../../shared/errors.ts";
import { equal } from "../../shared/values/value.ts";
import { reactorOf } from "../reactor/reactor.ts";
import { configuredRules } from "../reactor/rules.ts";
import type { Daemon } from "./assemble.ts";

/** The options that sockets, timers and pools are made from, once. */
const NEED_RESTART = `id interface ret_port heartbeat_interval worker_threads worker_memory worker_idle_seconds
  run_workers runs_per_worker presence_events loop_interval reactor_renders schedule
  event_return event_return_whitelist event_return_blacklist metrics_port metrics_interface store cluster_lease cluster_share_key rest_cherrypy`.split(
  /\s+/,
);

/** If it throws, nothing has changed. */
export function reloadMaster(master: Daemon, fresh: Config): Reloaded {
  const result = reloaded(master.config, fresh, NEED_RESTART);
  const rulesIn = ({ written }: Config) => written.get("reactor") ?? null;
  // While the option is the same, the rules that runners have added stay.
  const rules = equal(rulesIn(master.config), rulesIn(fresh)) ? undefined : configuredRules(result.config);
  master.reconfigure(result.config);
  if (rules && (master.cluster?.isLeader ?? true)) {
    const stored = reactorOf(master).setRules(rules);
    stored.catch((error) => master.log.error(`The reactor's new rules were not stored: ${messageOf(error)}`));
  }
  return result;
}
