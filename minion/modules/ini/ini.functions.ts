import { dict, optional, secret, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import type { Data } from "../../../shared/values/value.ts";
import { anyPath } from "../file/paths.ts";
import { Ini, separator } from "./ini.ts";

const file_name = anyPath("The file.");
const section = optional(text("The section. None is the part above the first one."), "");
const option = text("The option.");

function editing(args: { file_name: string; separator: string }, edit: (ini: Ini) => Data): Data {
  const ini = new Ini(args.file_name, args.separator);
  const answer = edit(ini);
  ini.save();
  return answer;
}

export const get_option = defineFunction({
  summary: "An option's value, or None.",
  effect: "reads",
  args: { file_name, section, option, separator },
  run: (args) => new Ini(args.file_name, args.separator).options(args.section).get(args.option),
});

export const get_section = defineFunction({
  summary: "A section's options.",
  effect: "reads",
  args: { file_name, section, separator },
  run: (args) => new Ini(args.file_name, args.separator).options(args.section),
});

export const get_ini = defineFunction({
  summary: "All of a file's options and sections.",
  effect: "reads",
  args: { file_name, separator },
  run(args) {
    const ini = new Ini(args.file_name, args.separator);
    return new Map<string, Data>([
      ...ini.options(""),
      ...ini.sectionNames.map((name) => [name, ini.options(name)] as const),
    ]);
  },
});

export const set_option = defineFunction({
  summary: "Set options, and give what each was before and is after.",
  effect: "idempotent",
  args: {
    file_name,
    sections: optional(secret(dict("Sections with their options, and options above them."))),
    separator,
  },
  run: (args) => editing(args, (ini) => ini.update(args.sections ?? new Map())),
});

export const remove_option = defineFunction({
  summary: "Remove an option, and give its value or None.",
  effect: "idempotent",
  args: { file_name, section, option, separator },
  run: (args) => editing(args, (ini) => ini.removeOption(args.section, args.option)),
});

export const remove_section = defineFunction({
  summary: "Remove a section, and give its options or None.",
  effect: "idempotent",
  args: { file_name, section: text("The section."), separator },
  run: (args) => editing(args, (ini) => ini.removeSection(args.section)),
});
