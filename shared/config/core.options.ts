import { anyValue, either, flag, listOf, oneOf, optional, text } from "../functions/args.ts";
import { LEVELS } from "../host/log.ts";
import { OptionGroup } from "./config.ts";

const level = (doc: string) => oneOf(LEVELS, doc);

export const generalOptions = new OptionGroup("General", ["master", "minion"], {
  id: optional(text("This machine's name in the fleet. By default the `minion_id` file's, or the full host name.")),
  root_dir: optional(text("The folder below which keys, data, caches and sockets are kept."), "/"),
  include: optional(listOf(text(), "More configuration files, as paths or globs.")),
  default_include: optional(listOf(text(), "The files that are always read: `minion.d/*.conf` or `master.d/*.conf`.")),
  minion_id_caching: optional(flag("Keep an id that was taken from the host name, so that it never changes."), true),
  minion_id_lowercase: optional(flag("Put an id that is taken from the host name in lower case."), false),
  minion_id_remove_domain: optional(
    either(flag(), text(), "Cut any domain, or this one, off an id that is taken from the host name."),
    false,
  ),
  grains: optional(anyValue("Static grains. They win over those in the `grains` file.")),
});

export const logOptions = new OptionGroup("Logging", ["master", "minion"], {
  log_level: optional(level("The least severe messages that go to standard error."), "warning"),
  log_file: optional(text("A file that messages are also appended to. A relative path is below `root_dir`.")),
  log_level_logfile: optional(level("The least severe messages that go to `log_file`. By default `log_level`.")),
  log_format: optional(oneOf(["text", "json"], "With `json`, each message is one JSON object on one line."), "text"),
});
