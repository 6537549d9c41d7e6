// A conformance case is a .txtar file: a sentence, files, lines of bash, and the answers that Salt gave to them.
import fs from "node:fs";
import path from "node:path";
import { FleetSite } from "../support/fleet-site.ts";
import { type Options, Site } from "../support/site.ts";

/** Left out of every comparison: clocks, the ids of one run, and prose. */
const VOLATILE = ["start_time", "duration", "pid", "jid", "__jid__", "_stamp", "comment", "warnings", "__saltfunc__"];

export interface Case {
  readonly files: Record<string, string>;
  readonly steps: string[];
  readonly fleet?: Record<string, Options>;
  readonly expected?: unknown[];
}

export interface Played {
  readonly step: string;
  readonly answer: unknown;
  /** What the command and the daemons said beside the answer. */
  readonly remarks: string;
}

/** A file, or the cases below a folder. */
export function caseFiles(place: string): string[] {
  if (fs.statSync(place).isFile()) return [place];
  const names = fs.readdirSync(place, { recursive: true, encoding: "utf8" });
  return names
    .filter((name) => name.endsWith(".txtar"))
    .map((name) => path.join(place, name))
    .sort();
}

export function readCase(file: string): Case {
  const [, ...parts] = fs.readFileSync(file, "utf8").split(/^-- (\S+) --\n/m);
  const sections: Record<string, string> = {};
  for (let i = 0; i < parts.length; i += 2) sections[parts[i] ?? ""] = parts[i + 1] ?? "";
  const { run = "", fleet, expect, ...files } = sections;
  const steps = run.split("\n").filter((line) => line.trim() && !line.startsWith("#"));
  return { files, steps, fleet: fleet && JSON.parse(fleet), expected: expect && JSON.parse(expect) };
}

export function recordAnswers(file: string, played: readonly Played[]): void {
  const [head] = fs.readFileSync(file, "utf8").split(/^-- expect --\n/m);
  const rows = played.map(({ answer }) => JSON.stringify(answer));
  fs.writeFileSync(file, `${head}-- expect --\n[\n${rows.join(",\n")}\n]\n`);
}

function stable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(stable);
  if (value === null || typeof value !== "object") return value;
  const isResult = ["result", "pid", "jid", "_stamp"].some((key) => key in value);
  const kept = Object.entries(value).filter(([key]) => !(isResult && VOLATILE.includes(key)));
  return Object.fromEntries(kept.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, item]) => [key, stable(item)]));
}

function readOutput(text: string): { json: unknown } | { lines: string[] } {
  try {
    if (/^\s*[[{]/.test(text)) return { json: stable(JSON.parse(text)) };
  } catch {
    // Text that only starts like JSON.
  }
  return { lines: text.split("\n") };
}

async function playStep(site: Site, step: string): Promise<Played> {
  const [, quiet, words, command = ""] = /^(?:(quiet): |fails\((.*?)\): )?(.*)$/.exec(step) ?? [];
  const { status, stdout, stderr } = await site.sh(`umask 022; ${command}`);
  const said = stdout + stderr;
  if (quiet) return { step, answer: { status }, remarks: said };
  if (words !== undefined) {
    const wanted = words.split(",").flatMap((word) => word.trim() || []);
    const failed = status !== 0 && status !== "killed";
    return { step, answer: { failed, mentions: wanted.filter((word) => said.includes(word)) }, remarks: said };
  }
  const remarks = stderr + (site instanceof FleetSite ? site.logs() : "");
  return { step, answer: { status, ...readOutput(stdout.replaceAll(site.root, "@ROOT@")) }, remarks };
}

/** Runs a case on a new site, with the commands in `bin`. */
export async function play({ files, steps, fleet }: Case, bin?: string): Promise<Played[]> {
  const site = fleet ? new FleetSite({ files, bin, minions: fleet }) : new Site({ files, bin }).masterless();
  try {
    if (site instanceof FleetSite) await site.up();
    const played: Played[] = [];
    for (const step of steps) played.push(await playStep(site, step));
    return played;
  } finally {
    site.close();
  }
}
