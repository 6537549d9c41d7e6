// Manual pages, from the command tables.
import { version } from "../../package.json";
import type { Command, Flag, FlagTable, Program } from "../../shared/cli/command.ts";
import { COMMON_FLAGS } from "../../shared/cli/flags.ts";

export const shownFlags = (table: FlagTable): Flag[] => Object.values(table).filter(({ role }) => role !== "refused");

const roff = (text: string): string =>
  text
    .replaceAll("\\", "\\e")
    .replaceAll("-", "\\-")
    .replaceAll("'", "\\(aq")
    .replace(/`([^`]*)`/g, "\\fB$1\\fR")
    .replace(/[^\0-~]/gu, (letter) => `\\[u${letter.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`)
    .replace(/^\./gm, "\\&.");

const flagList = (table: FlagTable): string[] =>
  shownFlags(table).flatMap(({ spelling, doc }) => [".TP", `\\fB${roff(spelling)}\\fR`, roff(doc)]);

function usage(name: string, { summary, words = "", flags, examples = [] }: Command): string[] {
  const lines = examples.map((rest) => roff(`${name} ${rest}`.trimEnd()));
  const shown = lines.length ? [".PP", "Examples:", ".RS", ".nf", ...lines, ".fi", ".RE"] : [];
  return [`\\fB${roff(name)}\\fR [flags] ${roff(words)}`, ".PP", `${roff(summary)}.`, ...flagList(flags), ...shown];
}

function page(name: string, summary: string, { role }: Program, body: string[]): string {
  const head = [`.TH ${roff(name.toUpperCase())} 1 "" "Saltern ${version}"`, ".nh", ".ad l"];
  const files = `/etc/salt/${role}, /etc/salt/${role}.d/*.conf, /etc/salt/saltern.d/*.conf`;
  const others = ["master", "minion"].filter((one) => one !== name).map((one) => `\\fB${one}\\fR(1)`);
  return `${[
    ...head,
    ...[".SH NAME", `${roff(name)} \\- ${roff(summary)}`],
    ...body,
    ...[".SH COMMON FLAGS", ...flagList(COMMON_FLAGS)],
    ...[".SH FILES", roff(files)],
    ...[".SH SEE ALSO", others.join(", ")],
  ].join("\n")}\n`;
}

export function programManual(program: Program): string {
  const sections = program.commands.flatMap((command) =>
    command.name ? [`.SS ${roff(command.name)}`, ...usage(`${program.role} ${command.name}`, command)] : [],
  );
  return page(program.role, program.summary, program, [".SH COMMANDS", ...sections]);
}

export const saltNameManual = (name: string, command: Command, program: Program): string =>
  page(name, command.summary, program, [".SH SYNOPSIS", ...usage(name, command)]);
