// States about a path as a whole: whether it is there, and where it came from.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { flag, number, optional, text } from "../../../shared/functions/args.ts";
import { change, defineState, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import { accountOf, groupName } from "../../../shared/host/accounts.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { absolutePath, anyPath, isFolder, move, remove, statOf, walk } from "./paths.ts";
import {
  driftFrom,
  ensureParent,
  folderModeFor,
  octalMode,
  ownerArguments,
  ownerIds,
  type Permissions,
  setPermissions,
  windowsArguments,
} from "./permissions.ts";
import { planLink } from "./symlink.ts";

const makedirs = optional(flag("Make the folders that it lies in."), false);
const force = optional(flag("Replace what is there."), false);

export const absent = defineState({
  summary: "Remove a file, a link or a whole folder.",
  args: { name: absolutePath("The path.") },
  plan({ name }) {
    if (path.resolve(name) === "/") return failed("Refusing to remove /.");
    if (!statOf(name, false)) return unchanged(`${name} is not there`);
    const apply = (): Report => {
      remove(name);
      return { comment: `Removed ${name}` };
    };
    return change({ removed: name }, apply, `${name} would be removed`);
  },
});

export const exists = defineState({
  summary: "Fail unless a path is there.",
  args: { name: anyPath("The path.") },
  plan: ({ name }) => (statOf(name) ? unchanged(`${name} is there`) : failed(`${name} is not there`)),
});

export const missing = defineState({
  summary: "Fail if a path is there.",
  args: { name: anyPath("The path.") },
  plan: ({ name }) => (statOf(name) ? failed(`${name} is there`) : unchanged(`${name} is not there`)),
});

export const touch = defineState({
  summary: "Make an empty file, or set a path's times.",
  notes: "With no times given it sets both to now, so it changes something on every run.",
  args: {
    name: absolutePath("The path."),
    atime: optional(number("The time of last access, in seconds since 1970.")),
    mtime: optional(number("The time of last change.")),
    makedirs,
  },
  plan({ name, atime, mtime, makedirs }) {
    const stats = statOf(name);
    const timed = atime !== undefined || mtime !== undefined;
    const fits = (wanted: number | undefined, ms: number): boolean => wanted === undefined || wanted * 1000 === ms;
    if (stats && timed && fits(atime, stats.atimeMs) && fits(mtime, stats.mtimeMs))
      return unchanged(`${name} has those times`);
    const apply = (): Report => {
      ensureParent(name, makedirs);
      if (!stats) fs.closeSync(fs.openSync(name, "a"));
      const now = Date.now() / 1000;
      fs.utimesSync(name, atime ?? now, mtime ?? now);
      return { comment: `Touched ${name}` };
    };
    return change(stats ? { touched: name } : { new: name }, apply, `${name} would be touched`);
  },
});

export const symlink = defineState({
  summary: "Keep a symbolic link.",
  args: {
    name: absolutePath("The link."),
    target: text("Where it leads."),
    force,
    backupname: optional(text("Move what is in the way here.")),
    makedirs,
    ...ownerArguments,
    mode: optional(octalMode("The mode of the folders that `makedirs` makes.")),
    atomic: optional(flag("Replace a file that is in the way. A link is always replaced in one step."), false),
    disallow_copy_and_unlink: optional(flag("Fail where `backupname` lies on another file system."), false),
    inherit_user_and_group: optional(flag("Keep an existing link's owner and group."), false),
    ...windowsArguments,
  },
  aliases: { owner: "user" },
  plan: (args) => planLink(args.name, args),
});

function copyTree(source: string, target: string, owner: Permissions): void {
  fs.cpSync(fs.realpathSync(source), target, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  for (const { file } of walk(target)) setPermissions(file, { ...owner, mode: undefined }, false);
  setPermissions(target, owner);
}

function refuseOverlap(source: string, target: string): void {
  const real = (file: string): string => `${path.join(fs.realpathSync(path.dirname(file)), path.basename(file))}/`;
  if (real(source).startsWith(real(target)))
    throw new UserError(`Replacing ${target} would remove its own source, ${source}.`);
}

export const copy = defineState({
  summary: "Copy a file or folder on this machine, if the copy is not there.",
  notes: "With `force` it copies on every run, as in Salt.",
  args: {
    name: absolutePath("The copy."),
    source: anyPath("What to copy."),
    force,
    makedirs,
    preserve: optional(flag("Give it the source's owner, group and mode."), false),
    ...ownerArguments,
    mode: optional(octalMode("Its mode. Default: the source's.")),
    dir_mode: optional(octalMode("The mode of the folders that `makedirs` makes.")),
    subdir: optional(flag("If `name` is a folder, copy into it."), false),
  },
  plan(args) {
    const { source } = args;
    const from = statOf(source);
    if (!from) return failed(`The source ${source} is not there.`);
    const name = args.subdir && isFolder(args.name) ? path.join(args.name, path.basename(source)) : args.name;
    if (statOf(name, false) && !args.force) return unchanged(`${name} is there, and force is False`);
    const apply = (): Report => {
      const [user, group] = args.preserve ? [`${from.uid}`, `${from.gid}`] : [args.user, args.group];
      const mode = (args.preserve ? undefined : args.mode) ?? from.mode & 0o7777;
      const gid = user ? accountOf(user)?.gid : undefined;
      const wanted = { user, group: group ?? (gid === undefined ? undefined : (groupName(gid) ?? `${gid}`)), mode };
      const ids = ownerIds(wanted);
      ensureParent(name, args.makedirs, { ...wanted, mode: args.dir_mode ?? folderModeFor(mode) });
      refuseOverlap(fs.realpathSync(source), name);
      if (from.isDirectory() || !statOf(name, false)?.isFile()) remove(name);
      const mine = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0, mode: from.mode };
      if (from.isDirectory()) copyTree(source, name, wanted);
      else replaceFile(name, { copyOf: source }, { mode, uid: ids.uid ?? mine.uid, gid: ids.gid ?? mine.gid });
      const drift = args.preserve ? {} : driftFrom(wanted)(mine);
      return { changes: { [name]: source, ...drift }, comment: `Copied ${source} to ${name}` };
    };
    return change({}, apply, `${source} would be copied to ${name}`);
  },
});

export const rename = defineState({
  summary: "Move a path, if it is there.",
  args: { name: absolutePath("Its new name."), source: anyPath("Its old name."), force, makedirs },
  plan({ name, source, force, makedirs }) {
    const from = statOf(source, false);
    if (!from) return unchanged(`${source} is not there to be moved`);
    if (statOf(name, false) && !force) return unchanged(`${name} is there, and force is False`);
    const apply = (): Report => {
      ensureParent(name, makedirs);
      refuseOverlap(source, name);
      if (from.isDirectory() || statOf(name, false)?.isDirectory()) remove(name);
      move(source, name);
      return { changes: { [name]: source }, comment: `Moved ${source} to ${name}` };
    };
    return change({}, apply, `${source} would be moved to ${name}`);
  },
});
