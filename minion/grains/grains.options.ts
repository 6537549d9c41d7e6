import { OptionGroup } from "../../shared/config/config.ts";
import { flag, listOf, optional, text } from "../../shared/functions/args.ts";

export const grainsOptions = new OptionGroup("Grains", ["master", "minion"], {
  enable_fqdns_grains: optional(
    flag("True asks DNS for the `fqdns` grain, False leaves it empty. By default it comes from /etc/hosts alone."),
  ),
  grains_blacklist: optional(listOf(text(), "Core grains to leave out, as names or globs."), []),
  grains_deep_merge: optional(flag("Merge static grains into core ones of the same name, not over them."), false),
});
