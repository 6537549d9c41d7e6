// Writes docs/reference from the definitions. With --check it writes nothing, and fails if that would change a page.
import fs from "node:fs";
import path from "node:path";
import { program as master } from "../master/cli/commands.ts";
import { optionGroups } from "../master/groups.ts";
import { runners, wheels } from "../master/modules.generated.ts";
import { masterStates } from "../master/worker/states.ts";
import { program as minion } from "../minion/cli/commands.ts";
import { functions } from "../minion/entry.ts";
import type { Command, FlagTable, Program } from "../shared/cli/command.ts";
import { COMMON_FLAGS } from "../shared/cli/flags.ts";
import type { Signature } from "../shared/functions/bind.ts";
import { type Described, describeArguments } from "../shared/functions/describe.ts";
import { Catalogue } from "../shared/functions/registry.ts";
import { apiPage } from "./api-reference.ts";

const FOLDER = "docs/reference";
const MADE_BY = "<!-- Written by `npm run docs` from the definitions. -->";

type Pages = Map<string, string[]>;

/** Outside code spans, Markdown would read `<` as HTML. */
const prose = (text: string): string => text.replace(/(`[^`]*`)|</g, (_, code?: string) => code ?? "&lt;");

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => prose(cell).replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
  return rows.length ? [head, head.map(() => "---"), ...rows].map(line).join("\n") : "";
}

function argumentTable(noun: string, signature: Signature): string {
  const rows = describeArguments(signature).map(({ name, role, type, fallback, doc }) => {
    if (role === "unsupported") return [`\`${name}\``, "", "", `Not supported: ${doc}`];
    return [
      `\`${name}\``,
      type,
      role === "required" ? "required" : fallback === undefined ? "" : `\`${fallback}\``,
      doc,
    ];
  });
  return table([noun, "Takes", "Default", "Meaning"], rows);
}

function entries(definitions: Map<string, Described>): string[] {
  /** The first entry with each table, so that a long one stands once on a page. */
  const seen = new Map<string, string>();
  return [...definitions]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, definition]) => {
      const own = argumentTable("Argument", definition);
      const first = own.split("\n").length > 6 ? seen.get(own) : undefined;
      if (!first) seen.set(own, name);
      const aliases = Object.entries(definition.aliases ?? {}).map(([old, now]) => `\`${old}\` is read as \`${now}\`.`);
      const args = first ? `Its arguments are those of \`${first}\`.` : own;
      return [`## ${name}`, prose(definition.summary), args, aliases.join(" "), prose(definition.notes ?? "")];
    });
}

/** Adds a page for each module, and gives the line of links to them. */
async function addModules(
  pages: Pages,
  folder: string,
  noun: string,
  catalogue: Catalogue<Described>,
): Promise<string> {
  for (const name of catalogue.modules)
    pages.set(`${folder}/${name}.md`, [`# ${noun}: ${name}`, ...entries(await catalogue.module(name))]);
  return catalogue.modules.map((name) => `[${name}](${folder}/${name}.md)`).join(", ");
}

const flagTable = (flags: FlagTable): string =>
  table(
    ["Flag", "Meaning"],
    Object.values(flags).map(({ spelling, role, doc }) => [
      `\`${spelling}\``,
      role === "refused" ? `Refused: ${doc}` : doc,
    ]),
  );

function commandEntry(
  { role }: Program,
  { name, saltName, summary, words = "", flags, examples = [] }: Command,
): string[] {
  const spellings = [name && `${role} ${name}`, saltName].filter(Boolean);
  const lines = [words, ...examples].map((rest) => `    ${spellings[0]} ${rest}`.trimEnd());
  return [`## ${spellings.join(", ")}`, `${prose(summary)}.`, [...new Set(lines)].join("\n"), flagTable(flags)];
}

async function allPages(): Promise<Pages> {
  const pages: Pages = new Map();
  const commands = [master, minion].flatMap((program) => program.commands.flatMap((one) => commandEntry(program, one)));
  pages.set("commands.md", ["# Commands", "Every command takes these flags.", flagTable(COMMON_FLAGS), ...commands]);
  const groups = optionGroups.toSorted((a, b) => (a.title < b.title ? -1 : 1));
  const options = groups.flatMap(({ title, roles, table }) => [
    `## ${title} (${roles.join(", ")})`,
    argumentTable("Option", { args: table }),
  ]);
  pages.set("options.md", ["# Options", ...options]);
  pages.set("api.md", apiPage(table));
  const kinds: [string, string, Catalogue<Described>][] = [
    ["states", "States", masterStates],
    ["functions", "Execution functions", functions],
    ["runners", "Runners", new Catalogue("runner", runners)],
    ["wheel", "Wheel functions", new Catalogue("wheel function", wheels)],
  ];
  const index = [
    "# Reference",
    "[Commands](commands.md), [options](options.md) and [the routes under /api/v1](api.md). Arguments are listed in their positional order.",
  ];
  for (const [folder, noun, catalogue] of kinds)
    index.push(`## ${noun}`, await addModules(pages, folder, noun, catalogue));
  return pages.set("README.md", index);
}

export async function main(args: string[]): Promise<void> {
  const texts = new Map(
    [...(await allPages())].map(([name, parts]) => [name, `${[MADE_BY, ...parts].filter(Boolean).join("\n\n")}\n`]),
  );
  if (!args.includes("--check")) {
    fs.rmSync(FOLDER, { recursive: true, force: true });
    for (const [name, text] of texts) {
      fs.mkdirSync(path.dirname(path.join(FOLDER, name)), { recursive: true });
      fs.writeFileSync(path.join(FOLDER, name), text);
    }
    return;
  }
  const found = fs.readdirSync(FOLDER, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".md"));
  const isCurrent = (name: string): boolean =>
    found.includes(name) && fs.readFileSync(path.join(FOLDER, name), "utf8") === texts.get(name);
  const stale = [...new Set([...found, ...texts.keys()])].filter((name) => !isCurrent(name));
  if (!stale.length) return;
  console.error(`These pages of ${FOLDER} are stale: ${stale.join(", ")}. Run 'npm run docs'.`);
  process.exitCode = 1;
}
