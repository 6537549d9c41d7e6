// An INI file. It is written in Salt's layout, but keeps the repeated and indented options that Salt would mangle.
import { UserError } from "../../../shared/errors.ts";
import { optional, text } from "../../../shared/functions/args.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Data, type Dict, isDict } from "../../../shared/values/value.ts";
import { readLines, writeLines } from "../file/lines.ts";

export const separator = optional(text("What stands between an option and its value."), "=");

/** An option with the lines that continue it, or any other line. */
interface Entry {
  readonly key?: string;
  value: string;
  lines: string[];
}

/** The part above the first heading has no name and no heading. */
interface Section {
  readonly name: string;
  entries: Entry[];
}

const indentOf = (line = ""): string => /^\s*/.exec(line)?.[0] ?? "";
const plain = (line: string): Entry => ({ value: "", lines: [line] });
const isBlank = (entry: Entry): boolean => !entry.lines[0]?.trim();

/** Drops the blank lines at both ends of a section. */
function trim(section: Section): void {
  const heading = section.entries.splice(0, section.name ? 1 : 0);
  const isWritten = (entry: Entry): boolean => !isBlank(entry);
  const [first, last] = [section.entries.findIndex(isWritten), section.entries.findLastIndex(isWritten)];
  section.entries = [...heading, ...section.entries.slice(first, last + 1)];
}

export class Ini {
  #sections: Section[];

  constructor(
    readonly file: string,
    private readonly separator: string,
  ) {
    let section: Section = { name: "", entries: [] };
    this.#sections = [section];
    for (const line of readLines(file)) {
      const name = /^\s*\[(.+)\]\s*$/.exec(line)?.[1];
      const last = section.entries.at(-1);
      if (name !== undefined) {
        section = { name, entries: [plain(line)] };
        this.#sections.push(section);
      } else if (/^\s*([#;]|$)/.test(line)) section.entries.push(plain(line));
      else if (last?.key !== undefined && indentOf(line).length > indentOf(last.lines[0]).length) {
        last.value += `\n${line}`;
        last.lines.push(line);
      } else section.entries.push({ ...plain(line), ...this.#option(line) });
    }
    this.#sections.forEach(trim);
  }

  #option(line: string): { key: string; value: string } | undefined {
    const bare = line.trimStart();
    const at = this.separator === " " ? bare.search(/\s/) : bare.indexOf(this.separator, 1);
    return at < 0 ? undefined : { key: bare.slice(0, at).trim(), value: bare.slice(at + this.separator.length).trim() };
  }

  #named(name: string): Section[] {
    return this.#sections.filter((section) => section.name === name);
  }

  #linesOf(key: string, value: string, indent: string): string[] {
    return `${indent}${key}${this.separator === " " ? " " : ` ${this.separator} `}${value}`.split("\n");
  }

  /** Blanks stand round each separator, and one blank line above each heading. */
  get lines(): string[] {
    const blocks = this.#sections.map(({ entries }) =>
      entries.flatMap(({ key, value, lines }) =>
        key === undefined ? lines : this.#linesOf(key, value, indentOf(lines[0])),
      ),
    );
    return blocks.filter((block) => block.length).flatMap((block, i) => (i ? ["", ...block] : block));
  }

  get sectionNames(): string[] {
    return this.#sections.slice(1).map(({ name }) => name);
  }

  /** Of an option that is there twice, the later value counts. */
  options(section: string): Map<string, string> {
    const entries = this.#named(section).flatMap((one) => one.entries);
    return new Map(entries.flatMap(({ key, value }) => (key === undefined ? [] : [[key, value] as const])));
  }

  /** Gives the value that it had. */
  removeOption(section: string, key: string, except?: Entry): string | undefined {
    const old = this.options(section).get(key);
    for (const one of this.#named(section))
      one.entries = one.entries.filter((entry) => entry.key !== key || entry === except);
    return old;
  }

  /** Gives the options that it had. */
  removeSection(name: string): Map<string, string> | undefined {
    if (!this.sectionNames.includes(name)) return undefined;
    const old = this.options(name);
    this.#sections = this.#sections.filter((section) => section.name !== name);
    return old;
  }

  #section(name: string): Section {
    const found = this.#named(name).at(-1);
    if (found) return found;
    const section = { name, entries: [plain(`[${name}]`)] };
    this.#sections.push(section);
    return section;
  }

  /** A new option takes the place of a comment that shows it, or else ends its section. */
  #add(section: string, entry: Entry): void {
    const { entries } = this.#section(section);
    const shown = entries.findIndex(
      ({ lines: [line = ""] }) => line.startsWith("#") && this.#option(line.replace(/^#+/, ""))?.key === entry.key,
    );
    if (shown >= 0) entries[shown] = entry;
    else entries.push(entry);
  }

  #set(section: string, key: string, written: string): Data {
    const entries = this.#named(section).flatMap((one) => one.entries);
    const old = entries.findLast((entry) => entry.key === key);
    const indent = indentOf((old ?? entries.findLast((entry) => entry.key !== undefined))?.lines[0]);
    // A value's further lines are told from options by their indentation.
    const value = written
      .trim()
      .replace(/\n\s*\n/g, "\n")
      .replace(/\n(?=\S)/g, `\n${indent}\t`);
    if (old?.value === value) return undefined;
    const lines = this.#linesOf(key, value, indent);
    const before = old?.value ?? null;
    if (old) this.removeOption(section, key, Object.assign(old, { value, lines }));
    else this.#add(section, { key, value, lines });
    return { before, after: written };
  }

  /** Sets options, given in sections or above them, and gives Salt's `changes`. */
  update(wanted: Dict, section = ""): Map<string, Data> {
    const changes = new Map<string, Data>();
    for (const [key, value] of wanted) {
      const name = str(key);
      if (name.includes("\n")) throw new UserError("The name of a section or option cannot hold a line break.");
      if (section && isDict(value))
        throw new UserError(`The option '${name}' of [${section}] is a mapping, and sections cannot be nested.`);
      const change = isDict(value) ? this.#updateSection(name, value) : this.#set(section, name, str(value));
      if (change) changes.set(name, change);
    }
    return changes;
  }

  #updateSection(name: string, options: Dict): Data {
    const isNew = !this.#named(name).length;
    this.#section(name);
    const changes = this.update(options, name);
    if (isNew) return { before: null, after: new Map([...options].map(([key, value]) => [key, str(value)])) };
    return changes.size ? changes : undefined;
  }

  save(): void {
    writeLines(this.file, this.lines);
  }
}
