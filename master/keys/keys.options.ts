import { OptionGroup } from "../../shared/config/config.ts";
import { flag, integer, optional, text } from "../../shared/functions/args.ts";

export const keyOptions = new OptionGroup("Accepting keys", ["master"], {
  auto_accept: optional(
    flag("Accept the first key of every new id. Anyone who reaches the port can then join."),
    false,
  ),
  autosign_file: optional(text("A file of ids, globs and regular expressions whose first keys are accepted.")),
  autoreject_file: optional(text("A file of the same form, whose ids are rejected. It wins over all but an operator.")),
  permissive_pki_access: optional(flag("Let a group of the master's user write to `autosign_file`."), false),
  max_pending_keys: optional(integer("How many keys may wait for an operator. More are turned away."), 10_000),
});
