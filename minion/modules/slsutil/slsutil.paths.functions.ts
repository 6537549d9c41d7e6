// Questions about the file roots.
import { posix } from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";

type Test = (context: Context, path: string, saltenv: string) => Promise<boolean>;

const saltenv = optional(text("The environment."), "base");

const isFile: Test = async ({ files }, path, name) => (await files.stat(path, name)) !== undefined;
const isFolder: Test = async ({ files }, path, name) => (await files.list(name, path)).directories.includes(path);
const isThere: Test = async (...question) => (await isFile(...question)) || isFolder(...question);

const existence = (what: string, test: Test): FunctionDefinition =>
  defineFunction({
    summary: `Tell whether the file roots have ${what}.`,
    effect: "reads",
    args: { path: text("Relative to the roots."), saltenv },
    run: (args, context) => test(context, args.path, args.saltenv),
  });

export const file_exists = existence("a file", isFile);
export const dir_exists = existence("a folder", isFolder);
export const path_exists = existence("a file or a folder", isThere);

export const findup = defineFunction({
  summary: "Find a name in a folder of the file roots, or in the nearest folder above it.",
  effect: "reads",
  args: {
    startpath: optional(text("The folder to start in, such as `tpldir`."), ""),
    filenames: listOf(text(), "The names, in order of preference."),
    saltenv,
  },
  async run(args, context) {
    const start = posix.normalize(args.startpath).replace(/\/$/, "");
    if (start !== "." && !(await isThere(context, start, args.saltenv))) {
      throw new UserError(`The environment '${args.saltenv}' has no folder '${args.startpath}'.`);
    }
    for (let folder = start; ; folder = posix.dirname(folder)) {
      for (const path of args.filenames.map((name) => posix.join(folder, name))) {
        if (await isThere(context, path, args.saltenv)) return path;
      }
      if (folder === ".") throw new UserError(`Found no ${args.filenames.join(" or ")} in or above '${start}'.`);
    }
  },
});
