import { OptionGroup } from "../config/config.ts";
import { anyValue, dict, flag, listOf, mapOf, oneOf, optional, text } from "../functions/args.ts";

const STRATEGIES = ["smart", "recurse", "aggregate", "overwrite", "none"] as const;

export const pillarOptions = new OptionGroup("Pillar", ["master", "minion"], {
  pillar_roots: optional(
    mapOf(listOf(text()), "Each pillar environment's folders."),
    new Map([["base", ["/srv/pillar", "/srv/spm/pillar"]]]),
  ),
  pillarenv: optional(text("The only pillar environment to read. Without it, all are merged.")),
  pillarenv_from_saltenv: optional(flag("Use the state run's `saltenv` when it names no `pillarenv`."), false),
  pillar_source_merging_strategy: optional(oneOf(STRATEGIES, "How a later source is laid over the earlier."), "smart"),
  pillar_merge_lists: optional(flag("Join lists where otherwise the later one would replace the earlier."), false),
  pillar_includes_override_sls: optional(flag("An included file wins over the file that includes it."), false),
  pillar_safe_render_error: optional(flag("Tell the minion only which file failed; the cause is logged."), true),
  pillar_raise_on_missing: optional(flag("`pillar.get` with no default fails for a missing key."), false),
  pillar_opts: optional(flag("Add the master's options, but for its secrets, under the key `master`."), false),
  ext_pillar: optional(listOf(dict(), "More sources: `cmd_yaml`, `cmd_json`, `file_tree` and `git`."), []),
  ext_pillar_first: optional(flag("Read `ext_pillar` first: pillar files see its data, and win over it."), false),
  exclude_ext_pillar: optional(listOf(text(), "Kinds of `ext_pillar` to skip."), []),
  decrypt_pillar: optional(listOf(anyValue(), "Paths in the pillar to decrypt, each alone or with its renderer."), []),
  decrypt_pillar_default: optional(text("The renderer for a path that names none."), "gpg"),
  decrypt_pillar_delimiter: optional(text("Between the keys of those paths."), ":"),
  decrypt_pillar_renderers: optional(listOf(text(), "The renderers that may decrypt."), ["gpg"]),
});
