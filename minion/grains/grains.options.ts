import { OptionGroup } from "../../shared/config/config.ts";
import { flag, listOf, number, optional, text } from "../../shared/functions/args.ts";

export const grainsOptions = new OptionGroup("Grains", ["master", "minion"], {
  enable_fqdns_grains: optional(
    flag("True asks DNS for the `fqdns` grain, False leaves it empty. By default it comes from /etc/hosts alone."),
  ),
  grains_blacklist: optional(listOf(text(), "Core and custom grains to leave out, as names or globs."), []),
  custom_grains_timeout: optional(number("Seconds that a minion's daemon waits for its custom grains."), 60),
  grains_deep_merge: optional(flag("Merge static grains into core ones of the same name, not over them."), false),
});
