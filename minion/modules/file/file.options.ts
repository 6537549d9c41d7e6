import { OptionGroup } from "../../../shared/config/config.ts";
import { flag, optional, text } from "../../../shared/functions/args.ts";

export const fileOptions = new OptionGroup("Managed files", ["minion", "master"], {
  backup_mode: optional(text("With `minion`, a copy is kept of each file that a state replaces."), ""),
  obfuscate_templates: optional(flag("Show no diffs of managed files."), false),
});
