// States that change a part of a text file.
import { flag, optional } from "../../../shared/functions/args.ts";
import {
  change,
  defineState,
  failed,
  type Plan,
  type Report,
  type StateContext,
  unchanged,
} from "../../../shared/functions/state.ts";
import { regexEscape } from "../../../shared/values/regex.ts";
import { str } from "../../../shared/values/repr.ts";
import { accumulatedFor } from "./accumulators.ts";
import { lacking } from "./awaited.ts";
import { blockArguments, insertArguments, withBlock } from "./edits/block.ts";
import { afterToggling, type Commenting, commentArguments, following, toggled } from "./edits/comments.ts";
import { keyValueArguments, withKeyValues } from "./edits/key-values.ts";
import { lineArguments, savingOf, withLine } from "./edits/line.ts";
import { backup, ignore_if_missing, planEdit, type Saving, save, show_changes } from "./edits/plan.ts";
import { backslash_literal, openFor, replaceArguments, replaced } from "./edits/replace.ts";
import { sourcedArguments, sourcedTexts } from "./edits/sourced.ts";
import { absolutePath, statOf } from "./paths.ts";
import {
  driftFrom,
  ensureParent,
  isEmpty,
  octalMode,
  ownerArguments,
  ownerIds,
  setPermissions,
} from "./permissions.ts";
import { printable, TextFile } from "./text-file.ts";

const name = absolutePath("The file.");

const missing = (file: TextFile, isIgnored: boolean, context: StateContext): Plan =>
  isIgnored ? unchanged(`File ${file.path} is not there, which is ignored`) : lacking(file.path, context);

export const replace = defineState({
  summary: "Replace what a regular expression finds in a file.",
  args: { name, ...replaceArguments, backup, show_changes, ignore_if_missing, backslash_literal },
  plan(args, context) {
    const file = openFor(args.name, args.pattern);
    return file.exists
      ? planEdit(file, replaced(file.text, args), args)
      : missing(file, args.ignore_if_missing, context);
  },
});

export const line = defineState({
  summary: "Replace, delete or add one line of a file.",
  notes: "A line is not added again if it already stands on that side of its place, within the same paragraph.",
  args: {
    name,
    ...lineArguments,
    create: optional(flag("Make the file if it is not there."), false),
    ...ownerArguments,
    file_mode: optional(octalMode("The file's mode.")),
  },
  plan(args, context) {
    const [file, stats] = [new TextFile(args.name), statOf(args.name)];
    if (!stats && !args.create) return missing(file, args.quiet, context);
    const wanted = { user: args.user, group: args.group, mode: args.file_mode };
    const [edited, saving] = [withLine(file.text, args), savingOf(args)];
    const drift = stats ? driftFrom(wanted)(stats) : {};
    if (stats && isEmpty(drift)) return planEdit(file, edited, saving);
    const apply = (): Report => {
      const ids = ownerIds(wanted);
      ensureParent(file.path, false);
      if (stats) {
        setPermissions(file.path, wanted);
        save(file, edited, saving);
      } else file.write(edited, { mode: wanted.mode, ...ids });
      return { comment: `File ${file.path} edited` };
    };
    const diff = save(file, edited, { ...saving, dry_run: true }) || undefined;
    return change(
      { diff, new: stats || diff ? undefined : file.path, ...drift },
      apply,
      `File ${file.path} would be edited`,
    );
  },
});

/** The accumulators that name this state, or if none does, all of its file's. */
function gathered(file: string, context: StateContext): string[] {
  const all = [...accumulatedFor(file, context).values()];
  const own = all.filter(({ users }) => users.has(context.state.id));
  return (own.length ? own : all).flatMap(({ texts }) => texts.map(str));
}

export const blockreplace = defineState({
  summary: "Keep the text between two markers in a file.",
  notes: "The block holds `content`, then what `file.accumulated` gathered, then the sources.",
  args: {
    name,
    ...blockArguments,
    ...sourcedArguments,
    show_changes,
    append_newline: optional(flag("Put a line break after the content. Default: if it has none.")),
    ...insertArguments,
  },
  async plan(args, context) {
    const file = new TextFile(args.name);
    if (!file.exists) return lacking(args.name, context);
    const written = gathered(args.name, context).reduce((made, one) => (made ? `${made}\n${one}` : one), args.content);
    const content = written + (await sourcedTexts(args.name, args, context)).join("");
    return planEdit(file, withBlock(file, { ...args, content }), args);
  },
});

export const keyvalue = defineState({
  summary: "Keep keys at their values in a file of `KEY=VALUE` lines.",
  args: { name, ...keyValueArguments },
  plan(args, context) {
    const file = new TextFile(args.name);
    const { text, diff } = withKeyValues(file.text, args);
    if (!file.exists) return missing(file, args.ignore_if_missing, context);
    const changes = args.show_changes ? { diff: printable(diff) } : {};
    return planEdit(file, text, {}, { predicted: changes, applied: changes });
  },
});

function planToggle(
  args: Commenting & Saving & { name: string; ignore_missing?: boolean },
  out: boolean,
  context: StateContext,
): Plan {
  const file = new TextFile(args.name);
  if (!file.exists) return lacking(args.name, context);
  const edited = afterToggling(toggled(file.text, args, out));
  const done = following(`${out ? regexEscape(args.char) : "^"}[ \\t]*`, args.regex);
  if (edited === file.text && !args.ignore_missing && !done.search(file.text)) {
    return failed(`No line of ${args.name} starts with '${args.regex}', with or without '${args.char}' before it.`);
  }
  return planEdit(file, edited, args, { predicted: { [args.name]: "updated" } });
}

export const comment = defineState({
  summary: "Turn lines of a file into comments.",
  args: { name, ...commentArguments, backup, ignore_missing: optional(flag("Succeed though no line matches."), false) },
  plan: (args, context) => planToggle(args, true, context),
});

export const uncomment = defineState({
  summary: "Take the comment's mark off lines of a file.",
  args: { name, ...commentArguments, backup },
  plan: (args, context) => planToggle(args, false, context),
});
