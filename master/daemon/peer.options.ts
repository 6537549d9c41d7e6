import { OptionGroup } from "../../shared/config/config.ts";
import { either, listOf, mapOf, optional, text } from "../../shared/functions/args.ts";

export const peerOptions = new OptionGroup("Jobs that minions start", ["master"], {
  peer: optional(
    mapOf(
      listOf(either(text(), mapOf(listOf(text())))),
      "For each pattern of minion ids, the functions that they may publish: patterns, or a compound target with the " +
        "patterns that hold for its minions alone. A pattern is a regular expression, and matches a whole name.",
    ),
    new Map(),
  ),
  peer_run: optional(
    mapOf(listOf(text()), "For each pattern of minion ids, the patterns of the runners that they may call."),
    new Map(),
  ),
});
