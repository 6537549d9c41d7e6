// Python's `textwrap.wrap`, as the `wordwrap` filter sets it up.
import { lengthOf } from "../protocol.ts";

const LETTER = String.raw`[\p{L}_]`;
const WORD_END = String.raw`[\p{L}\p{N}_!"'&.,?]`;
const DASH = String.raw`-{2,}[\p{L}\p{N}_]`;
const AFTER_HYPHEN = `(?<=(?:${LETTER}{2}|${LETTER}-${LETTER})-)(?=${LETTER}-?${LETTER})`;
const AROUND_DASH = `(?<=${WORD_END})(?=${DASH})|(?<=${WORD_END}-{2,})(?=[\\p{L}\\p{N}_])`;
const BLANKS = /([\t-\r ]+)/;
const BLANKS_OR_HYPHENS = new RegExp(`${BLANKS.source}|${AFTER_HYPHEN}|${AROUND_DASH}`, "u");

export interface Wrapping {
  readonly width: number;
  readonly breakWords: boolean;
  readonly breakOnHyphens: boolean;
}

/** Splits a word that no line can hold, after a hyphen if one is in reach. */
function cut(word: string, room: number, breakOnHyphens: boolean): [string, string] {
  const reach = [...word].slice(0, room).join("");
  const hyphen = breakOnHyphens ? reach.lastIndexOf("-") : -1;
  const end = hyphen > 0 && /[^-]/.test(reach.slice(0, hyphen)) ? hyphen + 1 : reach.length;
  return [word.slice(0, end), word.slice(end)];
}

export function wrap(text: string, { width, breakWords, breakOnHyphens }: Wrapping): string[] {
  const waiting = text
    .split(breakOnHyphens ? BLANKS_OR_HYPHENS : BLANKS)
    .filter(Boolean)
    .reverse();
  const next = (): string => waiting.at(-1) ?? "";
  const lines: string[] = [];
  while (waiting.length) {
    if (lines.length && !next().trim()) waiting.pop();
    const line: string[] = [];
    let room = width;
    for (; waiting.length && lengthOf(next()) <= room; waiting.pop()) {
      room -= lengthOf(next());
      line.push(next());
    }
    if (lengthOf(next()) > width && (breakWords || !line.length)) {
      const word = waiting.pop() ?? "";
      const [head, rest] = breakWords ? cut(word, room, breakOnHyphens) : [word, ""];
      line.push(head);
      if (rest) waiting.push(rest);
    }
    if (!line.at(-1)?.trim()) line.pop();
    if (line.length) lines.push(line.join(""));
  }
  return lines;
}
