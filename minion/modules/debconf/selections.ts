// debconf's answers. They are read from its files, which takes no lock and no debconf-utils, and set with its own tool.
import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { requireSource } from "../../../shared/files/source.ts";
import { parseSaltUrl, withoutCredentials } from "../../../shared/files/url.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { renderText } from "../../../shared/render/pipeline.ts";
import type { Dict } from "../../../shared/values/value.ts";
import { tool } from "../pkg/managers/manager.ts";
import { readStanzas } from "../pkg/managers/stanzas.ts";

export interface Selection {
  readonly owner: string;
  readonly question: string;
  readonly type: string;
  readonly value: string;
}

function database(name: string): Map<string, Map<string, string>> {
  const stanzas = readStanzas(readIfThere(`/var/cache/debconf/${name}.dat`)?.toString() ?? "");
  return new Map(stanzas.map((fields) => [fields.get("Name") ?? "", fields]));
}

/** One for each owner of each question, and one more of the type `seen`, which is how that flag is set. */
export function currentSelections(): Selection[] {
  const templates = database("templates");
  const secrets = process.getuid?.() === 0 ? database("passwords") : [];
  return [...database("config"), ...secrets].flatMap(([question, fields]) => {
    const template = templates.get(fields.get("Template") ?? "");
    const [type, value] = [template?.get("Type") ?? "", fields.get("Value") ?? template?.get("Default") ?? ""];
    const seen = String(fields.get("Flags")?.split(", ").includes("seen") === true);
    return (fields.get("Owners") ?? "").split(", ").flatMap((owner) => [
      { owner, question, type, value },
      { owner, question, type: "seen", value: seen },
    ]);
  });
}

/** Those that debconf does not have yet. A package's own template decides a question's type, so that is not compared. */
export function unsetAmong(wanted: readonly Selection[]): Selection[] {
  const keyOf = ({ owner, question, type }: Selection): string => `${owner} ${question} ${type === "seen"}`;
  const current = new Map(currentSelections().map((one) => [keyOf(one), one.value.trim()]));
  const last = new Map(wanted.map((one) => [keyOf(one), one]));
  return [...last].filter(([key, one]) => current.get(key) !== one.value.trim()).map(([, one]) => one);
}

export async function setSelections(selections: readonly Selection[], context: Context): Promise<void> {
  const rows = selections.map(({ owner, question, type, value }) => {
    if (/\s/.test(owner + question + type) || /\n|\\$/.test(value)) {
      throw new UserError(
        `The answer to ${question} must be one line, and its package, question and type single words.`,
      );
    }
    return `${owner} ${question} ${type} ${value}\n`;
  });
  const { stderr } = await tool(context, ["debconf-set-selections"], { input: rows.join("") });
  // It only warns of a line that it skips.
  if (/^(warning|error): /m.test(stderr)) throw new UserError(`debconf refused an answer: ${stderr.trim()}`);
}

export interface Templating {
  readonly template?: string;
  readonly context?: Dict;
  readonly defaults?: Dict;
  readonly saltenv?: string;
}

/** A file of `package question type value` lines. */
export async function readSelections(url: string, context: Context, given: Templating = {}): Promise<Selection[]> {
  const file = withoutCredentials(url);
  let source = decodeText(fs.readFileSync(await requireSource(context, url, given)), file);
  if (given.template) {
    const variables = new Map([...(given.defaults ?? []), ...(given.context ?? [])]);
    const path = parseSaltUrl(url)?.path ?? file;
    source = await renderText(context, { source, path, variables, renderer: given.template, saltenv: given.saltenv });
  }
  let line = 1;
  return source.split(/(?<!\\\r?)\n/).flatMap((row) => {
    const place = { file, line };
    line += row.split("\n").length;
    const joined = row.replace(/\s*\\\r?\n\s*/g, " ").trim();
    if (!joined || joined.startsWith("#")) return [];
    const [, owner, question = "", type = "", value = ""] = /^(\S+)\s+(\S+)\s+(\S+)(?:\s+(.*))?$/.exec(joined) ?? [];
    if (!owner) throw new UserError("An answer is written as: package question type value", place);
    return [{ owner, question, type, value }];
  });
}
