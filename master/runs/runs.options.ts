import { OptionGroup } from "../../shared/config/config.ts";
import { integer, number, optional } from "../../shared/functions/args.ts";

export const runOptions = new OptionGroup("Runs", ["master"], {
  run_workers: optional(integer("The most worker processes that carry runs. A run that finds no room waits."), 8),
  runs_per_worker: optional(integer("How many runs one of them carries at once."), 64),
  keep_runs_seconds: optional(
    number("How long a run that has ended can be shown and resumed. 0 is for ever."),
    604_800,
  ),
});
