import { optional, text } from "../../../../shared/functions/args.ts";
import { splitKeepingEnds } from "../../../../shared/values/diff.ts";
import { compileRegex, type PyRegex, RE, regexEscape } from "../../../../shared/values/regex.ts";
import { stripStart } from "../text-file.ts";

export const commentArguments = {
  regex: text("A regular expression for the start of the lines, without the comment's mark."),
  char: optional(text("The mark that starts a comment."), "#"),
};

export interface Commenting {
  readonly regex: string;
  readonly char: string;
}

/** The user's pattern with something before it, in place of its `^`. */
export function following(prefix: string, regex: string): PyRegex {
  const [, flags = "", rest] = /^(\(\?[aiLmsux]+\))?\^*(.*)$/s.exec(regex) ?? [];
  return compileRegex(`${flags}${prefix}(?:${rest})`, RE.MULTILINE);
}

/** Each line, and beside it what commenting it in or out makes of it. */
export function toggled(old: string, { regex, char }: Commenting, out: boolean): [before: string, after: string][] {
  const wanted = following(out ? "" : `${regexEscape(char)}\\s*`, regex);
  return splitKeepingEnds(old).map((line) => {
    if (!wanted.match(line)) return [line, line];
    if (!out) return [line, stripStart(line, char)];
    return [line, line.trimStart().startsWith(char) ? line : char + line];
  });
}

export const afterToggling = (pairs: readonly [string, string][]): string => pairs.map(([, after]) => after).join("");
