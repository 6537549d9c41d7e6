// A .repo file. A change touches its own lines, and leaves the rest of the file as it is.
import fs from "node:fs";
import { readLines, writeLines } from "../../file/lines.ts";

/** A run of lines: a key with its continuations, or anything else, which has no key. */
interface Piece {
  readonly key?: string;
  readonly lines: string[];
}

export interface Section {
  readonly id: string;
  readonly file: string;
  /** From its heading to the next. */
  readonly start: number;
  readonly pieces: Piece[];
}

/** Undefined removes a key. */
export type Keys = Map<string, string | undefined>;

export function sectionsOf(file: string): Section[] {
  const sections: Section[] = [];
  for (const [start, line] of readLines(file).entries()) {
    const id = /^\[(.+)\]\s*$/.exec(line)?.[1];
    if (id) sections.push({ id, file, start, pieces: [] });
    const pieces = sections.at(-1)?.pieces;
    const last = pieces?.at(-1);
    if (last?.key && /^\s+[^\s#]/.test(line)) last.lines.push(line);
    else pieces?.push({ key: /^([^\s#;=[][^=]*?)\s*=/.exec(line)?.[1], lines: [line] });
  }
  return sections;
}

const textOf = ({ lines }: Piece): string =>
  lines
    .join("\n")
    .replace(/^[^=]*=/, "")
    .replace(/\s*\n\s*/g, "\n")
    .trim();

export const keysOf = (section?: Section): Map<string, string> =>
  new Map(section?.pieces.flatMap((piece) => (piece.key ? [[piece.key, textOf(piece)]] : [])));

const isComment = ({ lines: [line = ""] }: Piece): boolean => line.startsWith("#");

export const commentsOf = (section?: Section): string[] =>
  section?.pieces.filter(isComment).map(({ lines: [line = ""] }) => line.replace(/^#\s*/, "").trim()) ?? [];

export function rewrite(section: Section, keys: Keys, comments?: readonly string[]): string[] {
  const linesFor = (key: string): string[] => {
    const value = keys.get(key);
    return value === undefined ? [] : `${key}=${value.replaceAll("\n", "\n ")}`.split("\n");
  };
  const pieces = section.pieces.filter((piece) => !comments || !isComment(piece));
  const kept = pieces.map(({ key, lines }) => (key && keys.has(key) ? linesFor(key) : lines));
  const added = [...keys.keys()].filter((key) => !keysOf(section).has(key)).flatMap(linesFor);
  const end =
    Math.max(
      pieces.findLastIndex(({ key }) => key),
      0,
    ) + 1;
  return [...kept.slice(0, end), added, (comments ?? []).map((comment) => `# ${comment}`), ...kept.slice(end)].flat();
}

/** Puts lines in a section's place. A file that is left with no section goes. */
export function replaceSection({ file, start, pieces }: Section, lines: readonly string[]): void {
  const all = readLines(file).toSpliced(start, pieces.flatMap((piece) => piece.lines).length, ...lines);
  if (all.some((line) => line.startsWith("["))) writeLines(file, all);
  else fs.rmSync(file);
}

export function addSection(id: string, file: string, keys: Keys, comments?: readonly string[]): void {
  const before = readLines(file);
  const own = rewrite({ id, file, start: 0, pieces: [{ lines: [`[${id}]`] }] }, keys, comments);
  const mode = keys.get("password") ? 0o600 : 0o644;
  writeLines(file, [...before, ...(before.at(-1) ? [""] : []), ...own], { mode, folders: {} });
}
