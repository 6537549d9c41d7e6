import { UserError } from "../../../../shared/errors.ts";
import {
  anyValue,
  type Bound,
  either,
  flag,
  integer,
  oneOf,
  optional,
  secret,
  text,
} from "../../../../shared/functions/args.ts";
import { compileRegex, type PyRegex, RE, regexEscape, regexFlags } from "../../../../shared/values/regex.ts";
import { ended, TextFile } from "../text-file.ts";

export const pattern = text("A regular expression, as Python reads it.");
export const flags = optional(anyValue("Its flags, by name or number. Default: MULTILINE."), RE.MULTILINE);
export const bufsize = optional(
  either(integer("Has no bearing on the result: the file is read whole."), oneOf(["file"])),
);
export const backslash_literal = optional(flag("A backslash in `repl` stands for itself."), false);

export const replaceArguments = {
  pattern,
  repl: secret(text("The replacement. It may hold `\\1` and `\\g<name>`.")),
  count: optional(integer("Replace at most this many matches. 0 is all."), 0),
  flags,
  bufsize,
  append_if_not_found: optional(flag("Add it at the end if nothing matches."), false),
  prepend_if_not_found: optional(flag("Add it at the start if nothing matches."), false),
  not_found_content: optional(secret(text("What to add then. Default: `repl`."))),
};

/** Salt searches a file's bytes, so `\w` and its kin take ASCII only. */
export const fileRegex = (source: string, bits: number = RE.MULTILINE): PyRegex =>
  compileRegex(source, bits | RE.ASCII);

/** A pattern that speaks of carriage returns gets to see them. */
export const openFor = (path: string, ...written: string[]): TextFile =>
  new TextFile(
    path,
    written.some((one) => /\r|(?<!\\)(\\\\)*\\(r|x0d|015)/i.test(one)),
  );

export function replaced(old: string, args: Bound<typeof replaceArguments> & { backslash_literal: boolean }): string {
  const { append_if_not_found: appends, prepend_if_not_found: prepends, repl } = args;
  if (appends && prepends) throw new UserError("Give append_if_not_found or prepend_if_not_found, not both.");
  const bits = regexFlags(args.flags);
  const [made, matches] = fileRegex(args.pattern, bits).subn(
    args.backslash_literal ? () => repl : repl,
    old,
    args.count,
  );
  if (matches || !(appends || prepends)) return made;
  const added = args.not_found_content || repl;
  if (fileRegex(`^${regexEscape(added)}\\r?$`, bits | RE.MULTILINE).search(old)) return old;
  return prepends ? `${added}\n${old}` : `${ended(old)}${added}\n`;
}
