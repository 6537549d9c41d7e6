// `file.blockreplace`: what stands between two markers.
import { UserError } from "../../../../shared/errors.ts";
import { type Bound, flag, optional, secret, text } from "../../../../shared/functions/args.ts";
import { splitKeepingEnds } from "../../../../shared/values/diff.ts";
import { compileRegex } from "../../../../shared/values/regex.ts";
import { ended, type TextFile } from "../text-file.ts";
import { backup } from "./plan.ts";

export const blockArguments = {
  marker_start: optional(text("A part of the line that opens the block."), "#-- start managed zone --"),
  marker_end: optional(text("A part of the line that closes it."), "#-- end managed zone --"),
  content: optional(secret(text("What the block holds.")), ""),
  append_if_not_found: optional(flag("Add the block at the end if it is not there."), false),
  prepend_if_not_found: optional(flag("Add it at the start."), false),
  backup,
};

export const insertArguments = {
  insert_before_match: optional(text("Add it before the first line that this regular expression finds.")),
  insert_after_match: optional(text("Add it after that line.")),
};

type Block = Bound<typeof blockArguments & typeof insertArguments> & { readonly append_newline?: boolean };

/** Undefined if there is no block. */
function refilled({ path, text }: TextFile, body: string, block: Block): string | undefined {
  let [made, openedAt, isFound] = ["", 0, false];
  for (const [i, line] of splitKeepingEnds(text).entries()) {
    const end = openedAt ? line.indexOf(block.marker_end) : -1;
    if (line.includes(block.marker_start)) {
      // A second start means that the first lost its end: refilling would drop all that lies between them.
      if (openedAt) break;
      openedAt = i + 1;
      made += line;
    } else if (end >= 0) {
      made += body + ended(line.slice(end));
      [openedAt, isFound] = [0, true];
    } else if (!openedAt) made += line;
  }
  if (openedAt)
    throw new UserError(`The block that starts here has no end marker '${block.marker_end}'.`, {
      file: path,
      line: openedAt,
    });
  return isFound ? made : undefined;
}

function newPlace(lines: readonly string[], block: Block): number | undefined {
  if (block.prepend_if_not_found) return 0;
  if (block.append_if_not_found) return lines.length;
  const probe = block.insert_before_match || block.insert_after_match;
  const at = probe ? lines.findIndex((line) => compileRegex(probe).search(line)) : -1;
  if (at < 0) return undefined;
  return block.insert_after_match ? at + 1 : at;
}

export function withBlock(file: TextFile, block: Block): string {
  const ways = ["append_if_not_found", "prepend_if_not_found", "insert_before_match", "insert_after_match"] as const;
  if (ways.filter((way) => block[way]).length > 1) throw new UserError(`Give only one of ${ways.join(", ")}.`);
  const content = block.content.replaceAll("\r\n", "\n");
  const body = (block.append_newline ?? !content.endsWith("\n")) ? `${content}\n` : content;
  const made = refilled(file, body, block);
  if (made !== undefined) return made;
  const lines = splitKeepingEnds(file.text);
  const at = newPlace(lines, block);
  if (at === undefined) {
    throw new UserError(
      `${file.path} has no line with '${block.marker_start}', and no place to add the block. Set append_if_not_found: True.`,
    );
  }
  return `${ended(lines.slice(0, at).join(""))}${block.marker_start}\n${body}${ended(block.marker_end)}${lines.slice(at).join("")}`;
}
