import { OptionGroup } from "../config/config.ts";
import { either, flag, integer, oneOf, optional, text, words } from "../functions/args.ts";

export const OUTPUTTER_NAMES =
  "nested highstate json yaml txt raw pprint newline_values_only key no_return quiet".split(" ");

const MODES = ["full", "terse", "mixed", "changes", "filter"] as const;
export const STATE_OUTPUTS = [...MODES, ...MODES.map((mode) => `${mode}_id` as const)];

export const outputOptions = new OptionGroup("Output", ["master", "minion"], {
  output: optional(text("The outputter to use when the command line names none.")),
  output_indent: optional(
    either(integer("Blanks for each level of JSON and YAML; -1 is one line."), oneOf(["pretty"])),
  ),
  color: optional(flag("Whether a terminal gets colour."), true),
  strip_colors: optional(flag("Whether colour codes in what minions return are defused."), true),
  state_output: optional(oneOf(STATE_OUTPUTS, "How much is shown of each state."), "full"),
  state_verbose: optional(flag("Whether states that succeeded with no change are shown."), true),
  state_output_diff: optional(flag("The opposite of `state_verbose`."), false),
  state_output_profile: optional(flag("Whether start times and durations are shown."), true),
  state_output_pct: optional(flag("Whether the summary gives percentages."), false),
  state_output_terse: optional(words("With `state_output: filter`: the results that get one line."), []),
  state_output_exclude: optional(words("With `state_output: filter`: the results that are left out."), []),
  state_tabular: optional(flag("Whether one-line states are set in columns."), false),
  state_compress_ids: optional(flag("Whether the states of one `names` list are shown as one."), false),
});
