import type fs from "node:fs";
import nodePath from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { hashFile } from "../../../shared/files/hash.ts";
import { flag, integer, oneOf, optional, rest, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { groupName, userName } from "../../../shared/host/accounts.ts";
import { expandGlob } from "../../../shared/host/glob.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { testArguments, testOf, typeLetter, typeLetters, wordList } from "./find.ts";
import { anyPath, expandHome, isFolder, remove, statOf, walk } from "./paths.ts";

type Field = string | number;

const FIELDS = new Map<string, (file: string, stats: fs.Stats) => Field | Promise<Field>>([
  ["path", (file) => file],
  ["name", (file) => nodePath.basename(file)],
  ["size", (_, { size }) => size],
  ["type", (_, stats) => typeLetter(stats)],
  ["mode", (_, { mode }) => mode & 0o777],
  ["mtime", (_, { mtimeMs }) => Math.floor(mtimeMs / 1000)],
  ["user", (_, { uid }) => userName(uid) ?? uid],
  ["group", (_, { gid }) => groupName(gid) ?? gid],
  ["md5", (file, stats) => (stats.isFile() ? hashFile(file, "md5") : "")],
]);

function printerOf(names: readonly string[]): (file: string, stats: fs.Stats) => Promise<Field[]> {
  const fields = names.map((name) => {
    const field = FIELDS.get(name);
    if (!field) throw new UserError(`'print' takes ${[...FIELDS.keys()].join(", ")}, not '${name}'.`);
    return field;
  });
  return (file, stats) => Promise.all(fields.map((field) => field(file, stats)));
}

function byFields(a: readonly Field[], b: readonly Field[]): number {
  const at = a.findIndex((field, i) => field !== b[i]);
  if (at < 0) return 0;
  return (a[at] ?? "") < (b[at] ?? "") ? -1 : 1;
}

function* candidates(root: string, least: number, most = Number.POSITIVE_INFINITY): Generator<string> {
  if (least < 1) yield root;
  if (most < 1 || !isFolder(root)) return;
  for (const { file } of walk(root, most - 1)) {
    if (least < 2 || nodePath.relative(root, file).split("/").length >= least) yield file;
  }
}

export const find = defineFunction({
  summary: "The paths in a tree that pass some tests, sorted. It can also delete them, or run a command on each.",
  notes: "A link is tested as what it leads to, and is not entered.",
  args: {
    path: text("A folder, or a glob."),
    actions: rest(oneOf(["print", "delete"], "`print` is `print=path`, and `delete` is `delete=f`.")),
    ...testArguments,
    mindepth: optional(integer("Begin this many folders down."), 0),
    maxdepth: optional(integer("Go no further down than this.")),
    print: optional(wordList(`What to give of each: ${[...FIELDS.keys()].join(", ")}.`)),
    delete: optional(typeLetters("Find only these types, and delete them.")),
    exec: optional(text("A command to run on each. `{}` stands for the path.")),
    test: optional(flag("Delete nothing and run nothing."), false),
  },
  async run(args, { exec }) {
    const doomed = args.actions.includes("delete") ? "f" : args.delete;
    const asked =
      args.actions.includes("print") || !(args.print?.length || doomed || args.exec) ? ["path"] : args.print;
    const [passes, print] = [testOf(args), asked && printerOf(asked)];
    const files = expandGlob(expandHome(args.path)).flatMap((root) => [
      ...candidates(root, args.mindepth, args.maxdepth),
    ]);
    const rows: Field[][] = [];
    for (const file of files) {
      const stats = statOf(file) ?? statOf(file, false);
      if (!stats || !passes(file, stats) || (doomed && !doomed.includes(typeLetter(stats)))) continue;
      if (print) rows.push(await print(file, stats));
      if (args.exec) {
        // The path goes in after the splitting, so that it stays one word whatever it holds.
        const argv = shellSplit(args.exec).map((word) => word.replaceAll("{}", () => file));
        rows.push([`${argv.join(" ")}:\n${args.test ? "" : (await exec(argv)).stdout}\n`]);
      }
      if (doomed && !args.test) remove(file);
      if (doomed) rows.push([file]);
    }
    return rows.sort(byFields).map((row) => (row.length === 1 ? row[0] : row));
  },
});

export const path_exists_glob = defineFunction({
  summary: "Whether a glob names any path.",
  effect: "reads",
  args: { path: anyPath("The glob.") },
  run: ({ path }) => expandGlob(path).some((file) => statOf(file, false)),
});
