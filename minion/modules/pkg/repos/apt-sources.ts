// apt's one-line sources, in sources.list and sources.list.d/*.list.
import fs from "node:fs";
import { UserError } from "../../../../shared/errors.ts";
import { withoutCredentials } from "../../../../shared/files/url.ts";
import { expandGlob } from "../../../../shared/host/glob.ts";
import type { Data } from "../../../../shared/values/value.ts";
import { readLines, writeLines } from "../../file/lines.ts";

export const MAIN_LIST = "/etc/apt/sources.list";

export interface Source {
  readonly disabled: boolean;
  readonly type: string;
  /** What stands between the brackets. */
  readonly options: ReadonlyMap<string, string>;
  readonly uri: string;
  readonly dist: string;
  readonly comps: readonly string[];
  readonly comment: string;
}

/** A source where it stands. */
export type Entry = Source & { readonly file: string; readonly index: number; readonly line: string };

const LINE =
  /^(#*)\s*(deb|deb-src)\s+(?:\[([^\]]*)\]\s*)?(cdrom:\[[^\]]*\]\S*|[\w+]+:\S+)\s+([^\s#]+)([^#]*)(?:#(.*))?$/;

const wordsOf = (text = ""): string[] => text.split(/\s+/).filter(Boolean);

export function parseSource(line: string): Source | undefined {
  const [, hashes, type, options, uri = "", dist = "", comps, comment = ""] = LINE.exec(line.trim()) ?? [];
  if (!type) return undefined;
  const pairs = wordsOf(options).map((option) => option.split(/=(.*)/, 2) as [string, string]);
  return {
    disabled: Boolean(hashes),
    type,
    options: new Map(pairs),
    uri,
    dist,
    comps: wordsOf(comps),
    comment: comment.trim(),
  };
}

export function requireSourceLine(line: string): Source {
  const source = /\n./.test(line.trim()) ? undefined : parseSource(line);
  if (source) return source;
  throw new UserError(`'${withoutCredentials(line)}' is not an apt source. Write: deb [OPTIONS] URI SUITE COMPONENTS`);
}

export function formatSource({ disabled, type, options, uri, dist, comps, comment }: Source): string {
  const bracket = options.size ? [`[${[...options].map((pair) => pair.join("=")).join(" ")}]`] : [];
  return [...(disabled ? ["#"] : []), type, ...bracket, uri, dist, ...comps, ...(comment ? ["#", comment] : [])].join(
    " ",
  );
}

function entriesOf(file: string): Entry[] {
  return readLines(file).flatMap((line, index) => {
    const source = parseSource(line);
    return source ? [{ ...source, file, index, line: line.trim() }] : [];
  });
}

/** With `also`, those of that file come first, wherever it lies. */
export function readEntries(also?: string): Entry[] {
  const files = new Set([also ?? MAIN_LIST, MAIN_LIST, ...expandGlob(`${MAIN_LIST}.d/*.list`)]);
  return [...files].flatMap(entriesOf);
}

/** Launchpad's archives have two host names. */
const place = (uri: string): string =>
  withoutCredentials(uri)
    .replace(/\/+$/, "")
    .replace(/^https?:\/\/((?:private-)?ppa)\.launchpad(?:content)?\.net/, "$1:");

export const isSamePlace = (a: Source, b: Source): boolean => place(a.uri) === place(b.uri);

/** Whether two lines are about the same repository: they may differ in options, and in some components. */
export function overlaps(entry: Source, wanted: Source): boolean {
  const shares = !wanted.comps.length || !entry.comps.length || wanted.comps.some((comp) => entry.comps.includes(comp));
  return entry.type === wanted.type && isSamePlace(entry, wanted) && entry.dist === wanted.dist && shares;
}

/** In Salt's fields. A password in the address is left out. */
export function describeSource(
  source: Source & { readonly file: string; readonly line?: string },
): Record<string, Data> {
  const { file, comps, disabled, dist, type, options } = source;
  return {
    file,
    comps,
    disabled,
    enabled: !disabled,
    dist,
    type,
    uri: withoutCredentials(source.uri),
    line: withoutCredentials(source.line ?? formatSource(source)),
    architectures: options.get("arch")?.split(",") ?? [],
    signedby: options.get("signed-by") ?? "",
  };
}

/** Replaces or drops lines. A file of sources.list.d that is left with no source goes too. */
export function editEntries(edits: readonly (readonly [Entry, Source | undefined])[]): void {
  for (const file of new Set(edits.map(([entry]) => entry.file))) {
    const here = new Map(edits.filter(([entry]) => entry.file === file).map(([{ index }, source]) => [index, source]));
    const lines = readLines(file).flatMap((line, index) => {
      const source = here.get(index);
      return source ? formatSource(source) : here.has(index) ? [] : line;
    });
    if (file !== MAIN_LIST && !lines.some(parseSource)) fs.rmSync(file);
    else writeLines(file, lines);
  }
}

/** With `alone`, the file keeps nothing else. */
export function addEntry(file: string, source: Source, alone: boolean): void {
  writeLines(file, [...(alone ? [] : readLines(file)), formatSource(source)], { mode: 0o644, folders: {} });
}
