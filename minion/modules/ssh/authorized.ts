// The changes to authorized_keys that the states and the functions share. Lines of other keys, and comments, stay.
import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { requireSource } from "../../../shared/files/source.ts";
import { withoutCredentials } from "../../../shared/files/url.ts";
import { listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { splitLines } from "../file/text-file.ts";
import { type AuthorizedKey, isKey, keyLine, keyType, parseKeyLine } from "./keys.ts";

export const user = text("The user who is logged in as.");
export const enc = optional(keyType("The key's type."), "ssh-rsa");
export const comment = optional(text("The key's comment."), "");
export const options = optional(listOf(text(), 'Options for the key, such as `from="10.0.0.0/8"`.'), []);
export const config = optional(
  text("The file, absolute or below the user's home. It may hold %u and %h."),
  ".ssh/authorized_keys",
);

export const keysIn = (lines: readonly string[]): AuthorizedKey[] => lines.flatMap((line) => parseKeyLine(line) ?? []);

/** A whole line of authorized_keys, or a bare key with perhaps a comment. What it leaves out comes from `rest`. */
export function keyFrom(written: string, rest: Omit<AuthorizedKey, "key">): AuthorizedKey {
  const whole = parseKeyLine(written);
  const [, key = "", comment = ""] = /^(\S*)\s*(.*)$/s.exec(written.trim()) ?? [];
  const own = whole ?? { key, comment, enc: rest.enc, options: [] };
  return { ...own, comment: own.comment || rest.comment, options: own.options.length ? own.options : rest.options };
}

export async function keysFromSource(context: Context, url: string, saltenv?: string): Promise<AuthorizedKey[]> {
  const file = withoutCredentials(url);
  const lines = splitLines(decodeText(fs.readFileSync(await requireSource(context, url, { saltenv })), file));
  const wrong = lines.findIndex((line) => /^\s*[^\s#]/.test(line) && !isKey(parseKeyLine(line)?.key ?? ""));
  if (wrong >= 0)
    throw new UserError("This is not a public key. Expected: [OPTIONS] TYPE KEY [COMMENT].", { file, line: wrong + 1 });
  return keysIn(lines);
}

function checkedLine(wanted: AuthorizedKey): string {
  const line = keyLine(wanted);
  if (!isKey(wanted.key)) throw new UserError("The key is not a public key: it must be one word of base64.");
  if (/[\r\n]/.test(line) || parseKeyLine(line)?.key !== wanted.key) {
    throw new UserError(
      "The key's options and comment must fit on one line, with an option's blanks inside double quotes.",
    );
  }
  return line;
}

export type KeyChange = "New" | "Updated" | "Removed";

export interface Edited {
  readonly lines: string[];
  /** By key. */
  readonly changes: Map<string, KeyChange>;
}

/** Sets the keys `wanted`, and removes the others that `goes` picks. */
export function editKeys(
  old: readonly string[],
  wanted: readonly AuthorizedKey[],
  goes = (_key: string): boolean => false,
): Edited {
  const toSet = new Map(wanted.map((one) => [one.key, checkedLine(one)]));
  const changes = new Map<string, KeyChange>();
  const lines = old.flatMap((line) => {
    const found = parseKeyLine(line);
    if (!found) return line;
    const better = toSet.get(found.key);
    if (better === undefined ? !goes(found.key) : better === keyLine(found)) return line;
    changes.set(found.key, better ? "Updated" : "Removed");
    return better ?? [];
  });
  const present = new Set(keysIn(old).map(({ key }) => key));
  for (const [key, line] of toSet) {
    if (present.has(key)) continue;
    changes.set(key, "New");
    lines.push(line);
  }
  return { lines, changes };
}
