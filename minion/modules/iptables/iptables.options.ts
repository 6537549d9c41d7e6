import { OptionGroup } from "../../../shared/config/config.ts";
import { listOf, optional, text } from "../../../shared/functions/args.ts";

export const iptablesOptions = new OptionGroup("iptables", ["minion"], {
  "iptables.save_filters": optional(listOf(text(), "Patterns of lines to leave out of saved rules, such as Docker's.")),
});
