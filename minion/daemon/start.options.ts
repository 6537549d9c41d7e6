import { OptionGroup } from "../../shared/config/config.ts";
import { flag, listOf, optional, text, words } from "../../shared/functions/args.ts";

export const startOptions = new OptionGroup("The minion's start", ["minion"], {
  enable_legacy_startup_events: optional(flag("Fire `minion_start` beside `salt/minion/ID/start`."), true),
  start_event_grains: optional(listOf(text(), "The grains that the start event carries, under `grains`."), []),
  startup_states: optional(text("What to apply at each start: `highstate`, `sls` or `top`.")),
  sls_list: optional(words("The SLS files for `startup_states: sls`."), []),
  top_file: optional(text("The top file for `startup_states: top`.")),
});
