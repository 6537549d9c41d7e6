import { OptionGroup } from "../shared/config/config.ts";
import { flag, integer, number, optional, text } from "../shared/functions/args.ts";

export const masterOptions = new OptionGroup("Master", ["master"], {
  interface: optional(text("The address that minions connect to."), "0.0.0.0"),
  ret_port: optional(integer("The one port that minions connect to."), 4506),
  publish_port: optional(integer("Accepted and unused: `ret_port` carries everything.")),
  metrics_port: optional(integer("The port of `/metrics` and `/health`. Without it they are off.")),
  metrics_interface: optional(text("Their address. They ask for no password."), "127.0.0.1"),
  max_minions: optional(integer("How many minions may be connected at once; 0 for no limit."), 0),
  max_minion_event_rate: optional(number("Events a second that one minion may keep up; 0 for no limit."), 1000),
  auth_events: optional(flag("Fire `salt/auth` when a minion offers its key."), true),
  minion_data_cache_events: optional(flag("Fire `minion/refresh/ID` when a minion's cached pillar is renewed."), true),
  presence_events: optional(flag("Fire `salt/presence/change`, and `salt/presence/present` at intervals."), false),
  loop_interval: optional(number("Seconds between `salt/presence/present` events."), 60),
  timeout: optional(number("Seconds that a minion has to start a job. One that is running it is waited for."), 5),
  gather_job_timeout: optional(number("Seconds more for a minion that is connected or has been sent the job."), 10),
  heartbeat_interval: optional(number("Seconds between heartbeats on a minion's link. Three silent ones end it."), 10),
  reconnect_grace: optional(number("Seconds that a run waits for a minion after a dropped link or a restart."), 60),
  keep_jobs_seconds: optional(number("How long finished jobs and reactions are kept; 0 for ever. By default a day.")),
  keep_events_seconds: optional(number("How long events are kept; 0 for ever. By default as long as jobs.")),
  keep_jobs: optional(number("The older form of `keep_jobs_seconds`, in hours."), 24),
  worker_threads: optional(integer("How many workers may render at once. By default one for each processor.")),
  worker_memory: optional(integer("The most memory, in MiB, that one worker's heap may take."), 1024),
  worker_idle_seconds: optional(number("Seconds after which the last idle worker ends. Spare ones end after 3."), 30),
});
