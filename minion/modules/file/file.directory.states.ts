import path from "node:path";
import { type Bound, flag, integer, listOf, oneOf, optional, text } from "../../../shared/functions/args.ts";
import { change, defineState, failed, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import type { Data } from "../../../shared/values/value.ts";
import { outermost, strangersIn } from "./clean.ts";
import { absolutePath, isFolder, move, remove, statOf, walk } from "./paths.ts";
import {
  type Drift,
  driftFrom,
  ensureParent,
  isEmpty,
  makeFolder,
  octalMode,
  ownerArguments,
  ownerIds,
  type Permissions,
  setPermissions,
  windowsArguments,
} from "./permissions.ts";
import { backupPlace } from "./symlink.ts";

const RECURSE = ["user", "group", "mode", "ignore_files", "ignore_dirs", "silent"] as const;

const directoryArguments = {
  name: absolutePath("The folder."),
  ...ownerArguments,
  recurse: optional(listOf(oneOf(RECURSE), "What to set below it too, and what to pass over."), []),
  max_depth: optional(integer("How many folders down `recurse` goes.")),
  dir_mode: optional(octalMode("The mode of folders. `mode` means the same.")),
  file_mode: optional(octalMode("The mode of files below it. Default: `dir_mode`.")),
  makedirs: optional(flag("Make the folders that it lies in."), false),
  clean: optional(flag("Remove what it holds, but for the paths of the file states that this one requires."), false),
  exclude_pat: optional(listOf(text(), "What `clean` spares: globs, or regular expressions after `E@`."), []),
  follow_symlinks: optional(flag("Set the permissions of what links lead to."), false),
  force: optional(flag("Replace a file or link that is in the way."), false),
  backupname: optional(text("Move what is in the way here.")),
  allow_symlink: optional(flag("Whether a link to a folder will do."), true),
  children_only: optional(flag("Leave the folder's own permissions alone."), false),
  ...windowsArguments,
};

type Directory = Bound<typeof directoryArguments>;

interface Mend {
  readonly file: string;
  readonly wanted: Permissions;
  readonly drift: Drift;
}

function conflict({ recurse, clean, max_depth }: Directory): string | undefined {
  if (clean && max_depth !== undefined) return "Give clean or max_depth, not both.";
  if (recurse.includes("ignore_files") && recurse.includes("ignore_dirs"))
    return "ignore_files with ignore_dirs leaves nothing to recurse into.";
  return undefined;
}

/** As in Salt, this only stands in the way once there is something to mend. */
function unnamedOwner(args: Directory): string | undefined {
  const unnamed = (["user", "group"] as const).find((part) => args.recurse.includes(part) && !args[part]);
  return unnamed && `'recurse' lists ${unnamed}, but no ${unnamed} is given.`;
}

function* mendsOf(args: Directory): Generator<Mend> {
  const { name, recurse, user, group, dir_mode, follow_symlinks } = args;
  const judge = (wanted: Permissions): ((file: string) => Mend[]) => {
    const driftOf = driftFrom(wanted);
    return (file) => {
      const stats = statOf(file, follow_symlinks);
      const drift = stats ? driftOf(stats) : {};
      return isEmpty(drift) ? [] : [{ file, wanted, drift }];
    };
  };
  if (!args.children_only) yield* judge({ user, group, mode: dir_mode })(name);
  if (!recurse.length) return;
  const only = <T>(part: (typeof RECURSE)[number], value: T): T | undefined =>
    recurse.includes(part) ? value : undefined;
  const below = (mode?: number): Permissions => ({
    user: only("user", user),
    group: only("group", group),
    mode: only("mode", mode),
  });
  const [ofFolder, ofFile] = [judge(below(dir_mode)), judge(below(args.file_mode ?? dir_mode))];
  for (const { file, entry } of walk(name, args.max_depth)) {
    const folder = entry.isDirectory() || (entry.isSymbolicLink() && isFolder(file));
    // A folder that is too deep to be entered is left alone too.
    if (folder && args.max_depth !== undefined && path.relative(name, file).split("/").length > args.max_depth)
      continue;
    if (!recurse.includes(folder ? "ignore_dirs" : "ignore_files")) yield* (folder ? ofFolder : ofFile)(file);
  }
}

function planNew(args: Directory, inTheWay: "File" | "Symlink" | undefined): Plan {
  const { name, force } = args;
  const backup = inTheWay && args.backupname ? backupPlace(name, args.backupname, force) : undefined;
  if (typeof backup === "object") return backup;
  if (inTheWay && !backup && !force)
    return failed(`${name} is there, and is not a folder. Set force: True to replace it, or backupname to move it.`);
  const changes = (verb: string): Data => ({
    forced: inTheWay && !backup ? `${inTheWay} ${verb} forcibly replaced` : undefined,
    [name]: { directory: "new" },
  });
  const apply = (): Report => {
    const wanted = { ...args, mode: args.dir_mode };
    ownerIds(wanted);
    ensureParent(name, args.makedirs, wanted);
    if (inTheWay) remove(backup ?? name);
    if (backup) move(name, backup);
    makeFolder(name, wanted);
    return { changes: changes("was"), comment: `Made the folder ${name}` };
  };
  return change(changes("would be"), apply, `The folder ${name} would be made`);
}

export const directory = defineState({
  summary: "Keep a folder, its owner and its mode.",
  args: directoryArguments,
  aliases: { mode: "dir_mode", owner: "user" },
  async plan(args, context) {
    const { name } = args;
    const wrong = conflict(args);
    if (wrong) return failed(wrong);
    const own = statOf(name, false);
    if (!own) return planNew(args, undefined);
    if (!isFolder(name) || (own.isSymbolicLink() && (args.force || !args.allow_symlink))) {
      return planNew(args, statOf(name)?.isFile() ? "File" : "Symlink");
    }

    const mends = [...mendsOf(args)];
    const strangers = args.clean ? await strangersIn(name, [], args.exclude_pat, context) : [];
    if (!mends.length && !strangers.length) return unchanged(`The folder ${name} is in the correct state`);
    const unnamed = unnamedOwner(args);
    if (unnamed) return failed(unnamed);
    const listed = Object.fromEntries([
      ...mends.map(({ file, drift }) => [file, drift]),
      ...strangers.map((file) => [file, { removed: "Removed due to clean" }]),
    ]);
    const silent = args.recurse.includes("silent") && { recursion: "Changes silenced" };
    const apply = (): Report => {
      for (const { file, wanted } of mends) setPermissions(file, wanted, args.follow_symlinks);
      const removed = outermost(strangers);
      for (const file of removed) remove(file);
      // Salt lists each path, and beside them the last value that it set of each kind.
      const changes = Object.assign(
        {},
        silent || listed,
        ...mends.map(({ drift }) => drift),
        removed.length && { removed },
      );
      return { changes, comment: `The folder ${name} was updated` };
    };
    return change(silent || listed, apply, `The folder ${name} would be changed`);
  },
});
