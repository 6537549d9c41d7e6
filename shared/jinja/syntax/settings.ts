// The options of a Jinja environment, from `jinja_env`, `jinja_sls_env` and the `#jinja2:` line.
import { UserError } from "../../errors.ts";
import { didYouMean } from "../../values/nearest.ts";
import { str } from "../../values/repr.ts";
import { type Dict, truthy } from "../../values/value.ts";

export const DEFAULT_SETTINGS = {
  block_start_string: "{%",
  block_end_string: "%}",
  variable_start_string: "{{",
  variable_end_string: "}}",
  comment_start_string: "{#",
  comment_end_string: "#}",
  line_statement_prefix: "",
  line_comment_prefix: "",
  trim_blocks: false,
  lstrip_blocks: false,
  newline_sequence: "\n",
  keep_trailing_newline: false,
};

export type Settings = Readonly<typeof DEFAULT_SETTINGS>;

const isKnown = (name: string): name is keyof Settings => Object.hasOwn(DEFAULT_SETTINGS, name);

export function withOptions(base: Settings, options: Dict | undefined): Settings {
  if (!options?.size) return base;
  const made: Record<string, string | boolean> = { ...base };
  for (const [key, value] of options) {
    const name = str(key).toLowerCase();
    if (!isKnown(name)) {
      throw new UserError(`There is no Jinja option '${name}'.${didYouMean(name, Object.keys(DEFAULT_SETTINGS))}`);
    }
    made[name] = typeof base[name] === "boolean" ? truthy(value) : str(value ?? DEFAULT_SETTINGS[name]);
    if (made[name] === "" && DEFAULT_SETTINGS[name]) throw new UserError(`The Jinja option '${name}' cannot be empty.`);
  }
  const settings = made as Settings;
  if (!["\n", "\r\n", "\r"].includes(settings.newline_sequence)) {
    throw new UserError("The Jinja option 'newline_sequence' must be \\n, \\r\\n or \\r.");
  }
  const starts = [settings.block_start_string, settings.variable_start_string, settings.comment_start_string];
  if (new Set(starts).size < 3) throw new UserError("Jinja's blocks, variables and comments must start differently.");
  return settings;
}
