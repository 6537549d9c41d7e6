// INI files in the dialect of Python's configparser. `%(name)s` is kept as it is written.
import { UserError } from "../../errors.ts";
import { str } from "../../values/repr.ts";
import { type Dict, isDict, type Value } from "../../values/value.ts";

const DEFAULTS = "DEFAULT";

export function writeIni(value: Value): string {
  if (!isDict(value)) throw new UserError("configparser takes a mapping of sections.");
  const sections = [...value].sort(([a], [b]) => Number(b === DEFAULTS) - Number(a === DEFAULTS));
  const texts = sections.map(([name, keys]) => {
    if (!isDict(keys)) throw new UserError(`configparser: the section '${str(name)}' must be a mapping.`);
    const lines = [...keys].map(([key, item]) => {
      if (item === null) throw new UserError(`configparser: '${str(key)}' in '${str(name)}' has no value.`);
      return `${str(key).toLowerCase()} = ${str(item).replaceAll("\n", "\n\t")}\n`;
    });
    return `[${str(name)}]\n${lines.join("")}\n`;
  });
  return texts.join("");
}

function readSections(text: string, file: string): Map<string, Map<string, string>> {
  const sections = new Map<string, Map<string, string>>();
  let section: Map<string, string> | undefined;
  let open: { key: string; indent: number } | undefined;
  for (const [i, written] of text.split("\n").entries()) {
    const [line, indent] = [written.trim(), written.search(/\S/)];
    if (/^[#;]/.test(line)) continue;
    if (open && (!line || indent > open.indent)) section?.set(open.key, `${section.get(open.key)}\n${line}`);
    else if (line) {
      const [, name, key, value = ""] = /^\[(.+)\]|^([^=:]+?)\s*[=:]\s*(.*)/.exec(line) ?? [];
      open = key === undefined ? undefined : { key: key.toLowerCase(), indent };
      if (name !== undefined && !sections.has(name)) {
        section = new Map();
        sections.set(name, section);
      } else if (open && section && !section.has(open.key)) section.set(open.key, value);
      else throw new UserError("Expected a new [section], or a new 'key = value' inside one.", { file, line: i + 1 });
    }
  }
  return sections;
}

/** Every section also holds the keys of `[DEFAULT]`. */
export function readIni(text: string, file: string): Dict {
  const sections = readSections(text, file);
  const defaults = sections.get(DEFAULTS) ?? [];
  sections.delete(DEFAULTS);
  const filled = (keys: Map<string, string>): Dict =>
    new Map([...defaults, ...keys].map(([key, value]) => [key, value.trimEnd()]));
  return new Map([...sections].map(([name, keys]) => [name, filled(keys)]));
}
