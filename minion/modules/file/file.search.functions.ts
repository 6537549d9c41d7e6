// Questions about what a file holds, and the system's grep and sed.
import fs from "node:fs";
import { flag, optional, rest, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { expandGlob } from "../../../shared/host/glob.ts";
import { splitKeepingEnds } from "../../../shared/values/diff.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { compileRegex, RE, regexFlags } from "../../../shared/values/regex.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { backup, ignore_if_missing, present } from "./edits/plan.ts";
import { bufsize, fileRegex, flags, openFor, pattern } from "./edits/replace.ts";
import { anyPath, statOf } from "./paths.ts";
import { stripStart } from "./text-file.ts";
import { runAll } from "./tools.ts";

const path = anyPath("The file.");

/** False where there is no file. */
function ask(file: string, question: (content: string) => boolean): boolean {
  if (!statOf(file)?.isFile()) return false;
  return question(
    fs
      .readFileSync(file, "utf8")
      .replace(/^\uFEFF/, "")
      .replaceAll("\r\n", "\n"),
  );
}

export const search = defineFunction({
  summary: "Whether a regular expression finds anything in a file.",
  effect: "reads",
  args: {
    path,
    pattern,
    flags,
    bufsize,
    ignore_if_missing,
    multiline: optional(flag("Add MULTILINE to the flags."), false),
  },
  run(args) {
    const file = openFor(args.path, args.pattern);
    if (!file.exists && args.ignore_if_missing) return false;
    return (
      fileRegex(args.pattern, regexFlags(args.flags) | (args.multiline ? RE.MULTILINE : 0)).search(
        present(file).text,
      ) !== null
    );
  },
});

export const contains = defineFunction({
  summary: "Whether a file holds a text.",
  effect: "reads",
  args: { path, text: text("The text. Blanks around it do not count.") },
  run: (args) => ask(args.path, (content) => content.includes(args.text.trim())),
});

export const contains_regex = defineFunction({
  summary: "Whether a regular expression finds anything in some line of a file.",
  effect: "reads",
  args: { path, regex: pattern, lchar: optional(text("Characters to pass over at the start of each line."), "") },
  run: ({ path, regex, lchar }) =>
    ask(path, (content) =>
      splitKeepingEnds(content).some((line) => compileRegex(regex).search(stripStart(line, lchar))),
    ),
});

export const contains_glob = defineFunction({
  summary: "Whether a glob matches all that a file holds.",
  effect: "reads",
  args: { path, glob_expr: text("The glob, such as `*word*`.") },
  run: (args) => ask(args.path, (content) => fnmatch(content, args.glob_expr)),
});

export const grep = defineFunction({
  summary: "Run grep, and give its pid, retcode, stdout and stderr.",
  effect: "reads",
  args: {
    path: anyPath("A file, or a glob."),
    pattern: text("What to look for."),
    opts: rest(text("Options for grep.")),
  },
  run({ path, pattern, opts }, context) {
    const files = expandGlob(path);
    return runAll(context, [
      "grep",
      ...opts.flatMap(shellSplit),
      "-e",
      pattern,
      "--",
      ...(files.length ? files : [path]),
    ]);
  },
});

const limit = optional(text("Only in the lines that this finds."), "");
const sedFlags = optional(text("The flags of sed's `s` command."), "g");
const forSed = (written: string, all = false): string => written.replace(all ? /[/^.[$()|*+?{]/g : /\//g, "\\$&");

export const sed = defineFunction({
  summary: "Replace text in a file with sed. Gives what `cmd.run_all` does, or False if there is no file.",
  args: {
    path,
    before: text("What to replace."),
    after: text("The replacement."),
    limit,
    backup,
    options: optional(text("Options for sed."), "-r -e"),
    flags: sedFlags,
    escape_all: optional(flag("No character is special."), false),
    negate_match: optional(flag("Only in the lines that `limit` does not find."), false),
  },
  run(args, context) {
    if (!statOf(args.path)) return false;
    const [before, after, only] = [args.before, args.after, args.limit].map((one) => forSed(one, args.escape_all));
    const script = `${only && `/${only}/ `}${args.negate_match ? "!" : ""}s/${before}/${after}/${args.flags}`;
    return runAll(context, ["sed", `-i${args.backup}`, ...shellSplit(args.options), script, "--", args.path]);
  },
});

export const sed_contains = defineFunction({
  summary: "Whether sed finds a pattern in a file.",
  effect: "reads",
  args: { path, text: text("An extended regular expression."), limit, flags: sedFlags },
  async run(args, { exec }) {
    if (!statOf(args.path)) return false;
    const script = `${args.limit && `/${forSed(args.limit)}/ `}s/${forSed(args.text)}/$/p${args.flags}`;
    return (await exec(["sed", "-n", "-r", "-e", script, "--", args.path], { check: true })).stdout !== "";
  },
});
