import { UserError } from "../errors.ts";

const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([ \t\r\n]+)|([^ \t\r\n'"\\]+)|./gs;

/** Splits a command line into words as a POSIX shell does, but expands nothing. */
export function shellSplit(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const [, single, double, escaped, blank, bare] of line.matchAll(PIECE)) {
    if (blank !== undefined) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    const piece = single ?? double?.replace(/\\(["\\])/g, "$1") ?? escaped ?? bare;
    if (piece === undefined) throw new UserError("A quotation mark is not closed, or the text ends in a backslash.");
    word = (word ?? "") + piece;
  }
  return word === undefined ? words : [...words, word];
}

/** One word that a shell reads back unchanged. */
export const shellQuote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
