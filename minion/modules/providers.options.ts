import { OptionGroup } from "../../shared/config/config.ts";
import { mapOf, optional, text } from "../../shared/functions/args.ts";

export const providerOptions = new OptionGroup("Providers", ["minion"], {
  providers: optional(
    mapOf(text(), "The manager to use for `pkg` or `service`, in place of the one that is detected."),
  ),
});
