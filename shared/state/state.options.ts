import { OptionGroup } from "../config/config.ts";
import { either, flag, integer, listOf, mapOf, oneOf, optional, text } from "../functions/args.ts";

export const stateOptions = new OptionGroup("State runs", ["master", "minion"], {
  test: optional(flag("Make every state run a dry run, unless it is given `test=False`."), false),
  failhard: optional(flag("End a run at the first state that fails."), false),
  saltenv: optional(text("The one environment that states come from. Unset, a highstate uses all.")),
  lock_saltenv: optional(flag("Refuse any other environment than `saltenv`."), false),
  state_auto_order: optional(flag("Run states in the order they are written. Off, they run by module and name."), true),
  state_events: optional(flag("Fire an event as each state ends."), false),
  state_aggregate: optional(
    either(flag(), listOf(text()), "Let states of all modules, or of these, do their work together."),
    false,
  ),
  state_queue: optional(
    either(integer(), flag(), "Let a state run wait for others: always, or while fewer than this many are ahead."),
    false,
  ),
  state_data: optional(
    oneOf(["full", "terse"], "`terse` leaves states that had nothing to do out of results."),
    "full",
  ),
  disabled_requisites: optional(listOf(text(), "Requisites that have no effect, such as `require_in`."), []),
  global_state_conditions: optional(
    mapOf(listOf(text()), "For `*`, a module or a state function: compound targets, of which one must match."),
    new Map(),
  ),
});

export const topOptions = new OptionGroup("Top files", ["master", "minion"], {
  state_top: optional(text("The name of the top file."), "top.sls"),
  state_top_saltenv: optional(text("The one environment whose top file is read.")),
  top_file_merging_strategy: optional(
    oneOf(["merge", "same", "merge_all"], "How the top files of several environments are put together."),
    "merge",
  ),
  env_order: optional(listOf(text(), "The environments whose top files are read, in order."), []),
  default_top: optional(text("With the strategy `same`: whose top file serves an environment that has none."), "base"),
});
