// States that add what a file lacks.
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, listOf, optional, secret, text } from "../../../shared/functions/args.ts";
import { change, defineState, type Plan, type Report, type StateContext } from "../../../shared/functions/state.ts";
import { regexEscape } from "../../../shared/values/regex.ts";
import { planEdit } from "./edits/plan.ts";
import { fileRegex } from "./edits/replace.ts";
import { sourcedArguments, sourcedTexts } from "./edits/sourced.ts";
import { absolutePath } from "./paths.ts";
import { ensureParent } from "./permissions.ts";
import { ended, joinLines, splitLines, TextFile } from "./text-file.ts";

const additionArguments = {
  name: absolutePath("The file. It is made if it is not there."),
  text: optional(secret(listOf(text(), "A text, or a list of them. Each is looked for, and added, whole."))),
  makedirs: optional(flag("Make the folders that it lies in."), false),
  ...sourcedArguments,
};

type Addition = Bound<typeof additionArguments>;

async function chunksOf(args: Addition, context: StateContext): Promise<string[]> {
  const sourced = await sourcedTexts(args.name, args, context);
  const chunks = sourced.length ? sourced : args.text;
  if (!chunks) throw new UserError("There is nothing to add. Give text, source or sources.");
  return chunks.map((chunk) => chunk.replaceAll("\r\n", "\n"));
}

/** Whether some whole lines hold a chunk's words, however they are spaced. */
function holdsWords(whole: string, chunk: string): boolean {
  const words = chunk.split(/[ \t\r\n]+/).filter(Boolean);
  return fileRegex(`^[^\\S\\n]*${words.map(regexEscape).join("\\s*")}[^\\S\\n]*$`).search(whole) !== null;
}

const asLines = (chunks: readonly string[]): string => joinLines(chunks.flatMap(splitLines));

function planAddition(file: TextFile, edited: string, makedirs: boolean): Plan {
  if (file.exists) return planEdit(file, edited, {});
  const apply = (): Report => {
    ensureParent(file.path, makedirs);
    file.write(edited);
    return { changes: edited ? { diff: file.diff(edited) } : undefined, comment: `File ${file.path} created` };
  };
  return change({ new: file.path }, apply, `File ${file.path} would be created`);
}

export const append = defineState({
  summary: "Add text to the end of a file, unless the file has it somewhere.",
  args: {
    ...additionArguments,
    ignore_whitespace: optional(flag("Spacing does not count when looking for it."), true),
  },
  async plan(args, context) {
    const chunks = await chunksOf(args, context);
    const file = new TextFile(args.name);
    const isThere = (chunk: string): boolean =>
      args.ignore_whitespace ? holdsWords(file.text, chunk) : ended(file.text).includes(chunk);
    const added = asLines(chunks.filter((chunk) => !isThere(chunk)));
    return planAddition(file, added ? ended(file.text) + added : file.text, args.makedirs);
  },
});

export const prepend = defineState({
  summary: "Add text to the start of a file, unless the file has it somewhere.",
  args: { ...additionArguments, header: optional(flag("Add all of it unless the file starts with it."), false) },
  async plan(args, context) {
    const chunks = await chunksOf(args, context);
    const file = new TextFile(args.name);
    const added = asLines(args.header ? chunks : chunks.filter((chunk) => !holdsWords(file.text, chunk)));
    return planAddition(file, ended(file.text).startsWith(added) ? file.text : added + file.text, args.makedirs);
  },
});
