// Changes to whole paths.

import fs from "node:fs";
import nodePath from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { flag, number, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { emptyFolders, pruneArguments } from "./empty-folders.ts";
import {
  absolutePath,
  anyPath,
  existing,
  expandHome,
  isFolder,
  move as movePath,
  remove as removePath,
  replaceWithLink,
  statOf,
} from "./paths.ts";
import { ensureParent, makeFolder, modeText, octalMode, ownerArguments, setPermissions } from "./permissions.ts";

const path = anyPath("The path.");
const [src, dst] = [absolutePath("The old path."), absolutePath("The new path.")];
const permissions = { ...ownerArguments, mode: optional(octalMode("The mode.")) };

export const touch = defineFunction({
  summary: "Make an empty file, or set a path's times.",
  effect: "idempotent",
  args: {
    name: path,
    atime: optional(number("In seconds since 1970. Default: now.")),
    mtime: optional(number("The same.")),
  },
  run({ name, atime = Date.now() / 1000, mtime = Date.now() / 1000 }) {
    ensureParent(name, false);
    if (!statOf(name)) fs.closeSync(fs.openSync(name, "a"));
    fs.utimesSync(name, atime, mtime);
    return true;
  },
});

export const mkdir = defineFunction({
  summary: "Make a folder and its parents.",
  effect: "idempotent",
  args: { dir_path: path, ...permissions },
  run(args) {
    makeFolder(args.dir_path, args);
    return true;
  },
});

export const makedirs = defineFunction({
  summary: "Make the folders that a path lies in. End it with a slash to make it too.",
  effect: "idempotent",
  args: { path: text("The path."), ...permissions },
  run: (args) => ensureParent(`${expandHome(args.path)}_`, true, args),
});

export const remove = defineFunction({
  summary: "Remove a file, a link or a whole folder. Gives whether it was there.",
  effect: "idempotent",
  args: {
    path: absolutePath("The path."),
    force: optional(flag("Remove a read-only file too, as Linux always does."), false),
  },
  run(args) {
    const wasThere = statOf(args.path, false) !== undefined;
    removePath(args.path);
    return wasThere;
  },
});

export const rmdir = defineFunction({
  summary: "Remove an empty folder. With `recurse`, gives whether all could go.",
  args: {
    path: absolutePath("The folder."),
    recurse: pruneArguments.recurse,
    verbose: optional(flag("Give `deleted`, `errors` and `result`."), false),
    older_than: pruneArguments.older_than,
  },
  run(args) {
    if (!existing(args.path).isDirectory()) throw new UserError(`${args.path} is not a folder.`);
    const { deleted, errors } = emptyFolders(args.path, args);
    if (errors.length && !args.recurse && !args.verbose) throw new UserError(`${args.path} is not empty.`);
    for (const folder of deleted) fs.rmdirSync(folder);
    const result = errors.length === 0 && deleted.length > 0;
    return args.verbose ? { deleted, errors, result } : result;
  },
});

export const copy = defineFunction({
  summary: "Copy a file, or with `recurse` a folder, keeping its owner and mode.",
  args: {
    src,
    dst,
    recurse: optional(flag("Copy a folder's content, over what is there."), false),
    remove_existing: optional(flag("Empty the new folder first."), false),
  },
  run({ src, dst, recurse, remove_existing }) {
    const stats = existing(src);
    if ((stats.isDirectory() || isFolder(dst)) && !recurse)
      throw new UserError("Copying a folder, or over one, needs recurse=True.");
    if (`${nodePath.resolve(src)}/`.startsWith(`${nodePath.resolve(dst)}/`))
      throw new UserError(`${dst} is, or holds, ${src}.`);
    ensureParent(dst, stats.isDirectory());
    if (remove_existing && recurse) removePath(dst);
    if (stats.isDirectory()) fs.cpSync(src, dst, { recursive: true, dereference: true });
    else replaceFile(dst, { copyOf: src }, { mode: stats.mode & 0o7777 });
    if (process.getuid?.() === 0)
      setPermissions(dst, { user: `${stats.uid}`, group: `${stats.gid}`, mode: stats.mode & 0o7777 });
    return true;
  },
});

export const rename = defineFunction({
  summary: "Rename a path, within one file system.",
  args: { src, dst },
  run: ({ src, dst }) => existing(src, false) && fs.promises.rename(src, dst).then(() => true),
});

export const move = defineFunction({
  summary: "Move a path, into `dst` if that is a folder.",
  args: { src, dst, disallow_copy_and_unlink: optional(flag("Fail where `dst` lies on another file system."), false) },
  run({ src, dst, disallow_copy_and_unlink }) {
    existing(src, false);
    movePath(src, isFolder(dst) ? nodePath.join(dst, nodePath.basename(src)) : dst, !disallow_copy_and_unlink);
    return { result: true, comment: `'${src}' moved to '${dst}'` };
  },
});

export const link = defineFunction({
  summary: "Give a file another name, as a hard link.",
  args: { src, path },
  run: (args) => fs.promises.link(args.src, args.path).then(() => true),
});

export const symlink = defineFunction({
  summary: "Make a symbolic link.",
  args: {
    src: text("Where it leads."),
    path: absolutePath("The link."),
    force: optional(flag("Replace a file or link that is there."), false),
    atomic: optional(flag("The same."), false),
  },
  run(args) {
    const stats = statOf(args.path, false);
    if (stats?.isSymbolicLink() && fs.readlinkSync(args.path) === args.src) return true;
    if (stats && !args.force && !args.atomic)
      throw new UserError(`${args.path} is there. Set force=True to replace it.`);
    replaceWithLink(args.path, args.src);
    return true;
  },
});

export const set_mode = defineFunction({
  summary: "Set a path's mode, and give it.",
  effect: "idempotent",
  args: { path, mode: octalMode("The mode.") },
  run(args) {
    setPermissions(args.path, args);
    return modeText(existing(args.path).mode);
  },
});

const owning = (summary: string, follow: boolean): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "idempotent",
    args: { path, ...ownerArguments },
    run: (args) => setPermissions(args.path, args, follow),
  });

export const chown = owning("Set a path's owner and group.", true);
export const lchown = owning("Set a link's own owner and group.", false);

export const chgrp = defineFunction({
  summary: "Set a path's group.",
  effect: "idempotent",
  args: { path, group: text("The group.") },
  run: (args) => setPermissions(args.path, args),
});
