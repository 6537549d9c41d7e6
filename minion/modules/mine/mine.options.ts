import { OptionGroup } from "../../../shared/config/config.ts";
import { anyValue, flag, number, optional } from "../../../shared/functions/args.ts";

export const mineOptions = new OptionGroup("Mine", ["minion"], {
  mine_functions: optional(
    anyValue("What this minion publishes: each name with its arguments. The pillar may add more."),
  ),
  mine_enabled: optional(flag("Publish them at each start, and then every `mine_interval`."), true),
  mine_interval: optional(number("Minutes between updates."), 60),
});
