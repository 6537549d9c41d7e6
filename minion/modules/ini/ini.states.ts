import { dict, flag, kind, optional, secret } from "../../../shared/functions/args.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Data, type Dict, isDict, isList, type Value } from "../../../shared/values/value.ts";
import { absolutePath } from "../file/paths.ts";
import { Ini, separator } from "./ini.ts";

const name = absolutePath("The file.");
const namesIn = (value: Value): string[] => (isDict(value) ? [...value.keys()] : asList(value)).map(str);
const sections = optional(kind("a list of names", namesIn)("The sections."), []);

type Changes = Map<string, Data>;

/** As in Salt, a dry run names what it would change, and only the apply shows the values. */
function planIni(args: { name: string; separator: string }, edit: (ini: Ini) => Changes): Plan {
  const ini = new Ini(args.name, args.separator);
  const changes = new Map([...edit(ini)].filter(([, one]) => one !== undefined));
  if (!changes.size) return unchanged(`File ${args.name} is in the correct state`);
  const names = [...changes]
    .flatMap(([key, one]) =>
      one instanceof Map && one.size ? [...one.keys()].map((option) => `[${key}] ${option}`) : key,
    )
    .join(", ");
  const apply = (): Report => {
    ini.save();
    return { changes, comment: `Changed in ${args.name}: ${names}` };
  };
  return change({}, apply, `Would be changed in ${args.name}: ${names}`);
}

/** Removes the options of a section that are not wanted, and adds that to `changes`. */
function prune(ini: Ini, section: string, wanted: Dict, changes: Changes): Changes {
  const keys = namesIn(wanted);
  for (const key of ini.options(section).keys()) {
    if (!keys.includes(key)) changes.set(key, { before: ini.removeOption(section, key), after: null });
  }
  return changes;
}

export const options_present = defineState({
  summary: "Keep options of an INI file at their values.",
  args: {
    name,
    sections: optional(secret(dict("Sections with their options, and options above them."))),
    separator,
    strict: optional(flag("Remove the other options of those sections, and of the part above the first."), false),
  },
  plan: ({ sections = new Map(), ...args }) =>
    planIni(args, (ini) => {
      const changes = ini.update(sections);
      if (!args.strict || !sections.size) return changes;
      for (const [key, options] of sections) {
        if (!isDict(options)) continue;
        const own = changes.get(str(key));
        const all = prune(ini, str(key), options, own instanceof Map ? own : new Map());
        if (all.size) changes.set(str(key), all);
      }
      return prune(ini, "", sections, changes);
    }),
});

function removeOptions(ini: Ini, section: string, options: Value): Data {
  if (!isList(options) && !isDict(options) && !ini.sectionNames.includes(section)) return ini.removeOption("", section);
  const removed = namesIn(options)
    .map((key) => [key, ini.removeOption(section, key)] as const)
    .filter(([, old]) => old !== undefined);
  return removed.length ? new Map(removed) : undefined;
}

export const options_absent = defineState({
  summary: "Keep options out of an INI file.",
  args: {
    name,
    sections: optional(
      dict("Each section with a list of options. A key with no list is an option above the sections."),
    ),
    separator,
  },
  plan: (args) =>
    planIni(
      args,
      (ini) =>
        new Map([...(args.sections ?? [])].map(([key, options]) => [str(key), removeOptions(ini, str(key), options)])),
    ),
});

export const sections_present = defineState({
  summary: "Keep sections in an INI file.",
  args: { name, sections, separator },
  plan: (args) => planIni(args, (ini) => ini.update(new Map(args.sections.map((section) => [section, new Map()])))),
});

export const sections_absent = defineState({
  summary: "Keep sections out of an INI file.",
  args: { name, sections, separator },
  plan: (args) =>
    planIni(args, (ini) => new Map(args.sections.map((section) => [section, ini.removeSection(section)]))),
});
