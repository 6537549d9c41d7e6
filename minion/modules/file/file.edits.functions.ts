// Functions that change a part of a text file.
import { UserError } from "../../../shared/errors.ts";
import { flag, optional } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { unifiedDiff } from "../../../shared/values/diff.ts";
import { regexFlags } from "../../../shared/values/regex.ts";
import { blockArguments, insertArguments, withBlock } from "./edits/block.ts";
import { afterToggling, type Commenting, commentArguments, toggled } from "./edits/comments.ts";
import { lineArguments, savingOf, withLine } from "./edits/line.ts";
import { backup, dry_run, ignore_if_missing, present, type Saving, save, show_changes } from "./edits/plan.ts";
import { backslash_literal, fileRegex, openFor, replaceArguments, replaced } from "./edits/replace.ts";
import { anyPath } from "./paths.ts";
import { printable, TextFile } from "./text-file.ts";

const path = anyPath("The file.");

export const replace = defineFunction({
  summary: "Replace what a regular expression finds in a file, and give the diff.",
  args: {
    path,
    ...replaceArguments,
    backup,
    dry_run,
    search_only: optional(flag("Only give whether it finds anything."), false),
    show_changes,
    ignore_if_missing,
    preserve_inode: optional(flag("Keep the file's hard links, as is always done."), true),
    backslash_literal,
  },
  run(args) {
    const file = openFor(args.path, args.pattern);
    if (!file.exists && args.ignore_if_missing) return false;
    const { text } = present(file);
    if (!args.search_only) return save(file, replaced(text, args), args);
    if (args.append_if_not_found || args.prepend_if_not_found)
      throw new UserError("search_only adds nothing. Leave out append_if_not_found and prepend_if_not_found.");
    return fileRegex(args.pattern, regexFlags(args.flags)).search(text) !== null;
  },
});

export const line = defineFunction({
  summary: "Replace, delete or add one line of a file. Gives the diff, or False.",
  args: { path, ...lineArguments },
  run(args) {
    const file = new TextFile(args.path);
    if (!file.exists && args.quiet) return false;
    return save(file, withLine(present(file).text, args), savingOf(args)) || false;
  },
});

export const blockreplace = defineFunction({
  summary: "Replace the text between two markers in a file, and give the diff.",
  effect: "idempotent",
  args: {
    path,
    ...blockArguments,
    dry_run,
    show_changes,
    append_newline: optional(flag("Put a line break after the content."), false),
    ...insertArguments,
  },
  run(args) {
    const file = present(args.path);
    return save(file, withBlock(file, args), args);
  },
});

function toggle(args: Commenting & Saving & { path: string }, out: boolean): string | false {
  const file = present(args.path);
  const pairs = toggled(file.text, args, out);
  const changed = pairs.filter(([before, after]) => before !== after);
  const shown = unifiedDiff(changed.map(([before]) => before).join(""), afterToggling(changed));
  return save(file, afterToggling(pairs), args) ? printable(shown) : false;
}

export const comment_line = defineFunction({
  summary: "Turn lines into comments, or back. Gives the diff of those lines, or False.",
  effect: "idempotent",
  args: { path, ...commentArguments, cmnt: optional(flag("With False, take the mark off."), true), backup },
  run: (args) => toggle(args, args.cmnt),
});

export const comment = defineFunction({
  summary: "Turn lines into comments. Gives the diff of those lines, or False.",
  effect: "idempotent",
  args: { path, ...commentArguments, backup },
  run: (args) => toggle(args, true),
});

export const uncomment = defineFunction({
  summary: "Take the comment's mark off lines. Gives the diff of those lines, or False.",
  effect: "idempotent",
  args: { path, ...commentArguments, backup },
  run: (args) => toggle(args, false),
});
