// Puts a configuration in force in a running master. Links, jobs and runs go on; a run keeps the one it began with.
import type { Config } from "../../shared/config/config.ts";
import { type Reloaded, reloaded } from "../../shared/config/reload.ts";
import type { Daemon } from "./assemble.ts";

/** The options that sockets, timers and pools are made from, once. */
const NEED_RESTART = `id interface ret_port heartbeat_interval worker_threads worker_memory worker_idle_seconds
  run_workers runs_per_worker keep_runs_seconds presence_events loop_interval
  event_return event_return_whitelist event_return_blacklist`.split(/\s+/);

/** If it throws, nothing has changed. */
export function reloadMaster(master: Daemon, fresh: Config): Reloaded {
  const result = reloaded(master.config, fresh, NEED_RESTART);
  master.reconfigure(result.config);
  return result;
}
