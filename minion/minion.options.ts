import { OptionGroup } from "../shared/config/config.ts";
import { flag, integer, listOf, number, oneOf, optional, text } from "../shared/functions/args.ts";

export const linkOptions = new OptionGroup("The minion's link", ["minion"], {
  master: optional(listOf(text(), "The master, as HOST or HOST:PORT. A list is tried in turn until one answers.")),
  master_port: optional(integer("The port of a master that names none."), 4506),
  master_finger: optional(listOf(text(), "The fingerprint that the master must have. By default, the first one seen.")),
  random_master: optional(flag("Try a list of masters in a random order."), false),
  master_shuffle: optional(flag("The older name of `random_master`."), false),
  acceptance_wait_time: optional(number("The longest wait, in seconds, before the master is tried again."), 10),
  auth_timeout: optional(number("How many seconds `minion call` waits for the master."), 60),
  file_client: optional(
    oneOf(["remote", "local"], "With `local`, states and pillar come from this machine."),
    "remote",
  ),
  use_master_when_local: optional(flag("Let `minion call` reach the master even with `file_client: local`."), false),
});

export const jobOptions = new OptionGroup("The minion's jobs", ["minion"], {
  process_count_max: optional(integer("How many jobs may run at once; -1 is any number."), -1),
  worker_memory: optional(integer("The most memory that a job's data may take, in MiB."), 1024),
  cache_jobs: optional(flag("Keep results for a day, for `saltutil.find_cached_job`."), false),
  stop_grace: optional(
    number("Seconds that a stopping daemon waits for running jobs. Those left go on without it."),
    0,
  ),
  minion_restart_command: optional(listOf(text(), "What `minion.restart` runs, as a list of words."), []),
});
