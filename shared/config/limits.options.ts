import { UserError } from "../errors.ts";
import { integer, number, optional } from "../functions/args.ts";
import { DEFAULT_LIMITS, type Limits, limits } from "../limits.ts";
import { type Config, OptionGroup } from "./config.ts";

const whole = (name: keyof Limits, doc: string) => optional(integer(doc), DEFAULT_LIMITS[name]);
const seconds = (name: keyof Limits, doc: string) => optional(number(doc), DEFAULT_LIMITS[name]);

export const limitOptions = new OptionGroup("Limits", ["master", "minion"], {
  max_message_size: whole("max_message_size", "MiB in one message, such as a result. Set it on both ends."),
  max_file_size: whole("max_file_size", "MiB in a served file that is read whole, such as a template."),
  max_command_output: whole("max_command_output", "MiB that one command may print."),
  max_yaml_depth: whole("max_yaml_depth", "How deep YAML may nest."),
  max_yaml_aliases: whole("max_yaml_aliases", "How many values the aliases of one YAML text may stand for."),
  max_template_steps: whole("max_template_steps", "Loop turns and calls in one render."),
  max_template_seconds: seconds("max_template_seconds", "Processor time for one render. Waiting does not count."),
  max_template_depth: whole("max_template_depth", "How deep macros, includes and imports may nest in a template."),
  max_template_output: whole("max_template_output", "The longest text that a template may make, in Mi characters."),
  max_template_values: whole("max_template_values", "Values in what a template prints or hands on, with repeats."),
  max_include_depth: whole("max_include_depth", "How long a chain of `include` may be, in states and in pillar."),
  max_regex_seconds: seconds("max_regex_seconds", "Seconds that a regular expression may take on one text."),
  max_target_seconds: seconds(
    "max_target_seconds",
    "Seconds that a target's regular expressions may take on a master.",
  ),
});

/** Beyond these, the stack, the longest string or a timer would give out before the limit does. */
const CEILINGS: Partial<Limits> = {
  max_message_size: 1000,
  max_file_size: 2000,
  max_command_output: 500,
  max_yaml_depth: 450,
  max_template_output: 500,
  max_regex_seconds: 86_400,
  max_target_seconds: 86_400,
};

/** Puts a configuration's limits in force in this process. */
export function adoptLimits(config: Config): void {
  const wanted: Limits = limitOptions.read(config);
  for (const [name, value] of Object.entries(wanted)) {
    const ceiling = CEILINGS[name as keyof Limits];
    if (value > 0 && value <= (ceiling ?? value)) continue;
    const most = ceiling ? ` and at most ${ceiling}` : "";
    throw new UserError(`The option ${name} must be above 0${most}.`, config.places.get(name));
  }
  Object.assign(limits, wanted);
}
