// Questions about paths.
import fs from "node:fs";
import nodePath from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { hashFile } from "../../../shared/files/hash.ts";
import { requireSource } from "../../../shared/files/source.ts";
import { flag, integer, oneOf, optional, rest, text } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { gidOf, groupName, uidOf, userName } from "../../../shared/host/accounts.ts";

import { type Data, float } from "../../../shared/values/value.ts";
import { parseDigest } from "./checksums.ts";
import { describeDifference } from "./content.ts";
import { absolutePath, anyPath, existing, statOf, walk } from "./paths.ts";
import { modeText } from "./permissions.ts";

const path = anyPath("The path.");
const follow_symlinks = optional(flag("Ask about what a link leads to."), true);

const question = (summary: string, answer: (path: string) => Data): FunctionDefinition =>
  defineFunction({ summary, effect: "reads", args: { path }, run: (args) => answer(args.path) });

const ofText = (summary: string, answer: (path: string) => string): FunctionDefinition =>
  defineFunction({ summary, effect: "reads", args: { path: text("The path.") }, run: (args) => answer(args.path) });

const ofStats = (summary: string, answer: (stats: fs.Stats) => Data): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { path, follow_symlinks },
    run: (args) => answer(existing(args.path, args.follow_symlinks)),
  });

const ofDevice = (summary: string, answer: (stats: fs.Stats) => boolean): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { name: path },
    run({ name }) {
      const stats = statOf(name);
      return stats !== undefined && answer(stats);
    },
  });

export const file_exists = question("Whether a path is a file.", (file) => statOf(file)?.isFile() === true);
export const directory_exists = question("Whether a path is a folder.", (file) => statOf(file)?.isDirectory() === true);
export const is_link = question(
  "Whether a path is a symbolic link.",
  (file) => statOf(file, false)?.isSymbolicLink() === true,
);
export const is_hardlink = question("Whether a file has more than one name.", (file) => (statOf(file)?.nlink ?? 0) > 1);
export const is_blkdev = ofDevice("Whether a path is a block device.", (stats) => stats.isBlockDevice());
export const is_chrdev = ofDevice("Whether a path is a character device.", (stats) => stats.isCharacterDevice());
export const is_fifo = ofDevice("Whether a path is a named pipe.", (stats) => stats.isFIFO());
export const readdir = question("The names in a folder, after `.` and `..`.", (folder) => [
  ".",
  "..",
  ...fs.readdirSync(folder),
]);

export const diskusage = question("The bytes in the files of a tree, each counted once.", (root) => {
  const files = existing(root).isDirectory() ? Array.from(walk(root), ({ file }) => file) : [root];
  const sizes = new Map(
    files
      .flatMap((file) => statOf(file) ?? [])
      .filter((one) => one.isFile())
      .map((one) => [one.ino, one.size]),
  );
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
});

export const basename = ofText("What follows a path's last slash.", (file) => file.slice(file.lastIndexOf("/") + 1));
export const dirname = ofText("What comes before a path's last slash.", (file) =>
  file.slice(0, file.lastIndexOf("/") + 1).replace(/(?<=[^/])\/+$/, ""),
);
export const normpath = ofText("A path with no `.`, `..` or doubled slash.", (file) =>
  nodePath.normalize(file).replace(/(?<=.)\/$/, ""),
);

export const join = defineFunction({
  summary: "Join the parts of a path. An absolute part drops those before it.",
  effect: "reads",
  args: { parts: rest(text("The parts.")) },
  run: ({ parts }) =>
    parts.reduce((made, part) => (part.startsWith("/") ? part : made.replace(/(?<=[^/])$/, "/") + part), ""),
});

export const get_mode = ofStats("A path's mode, as four octal digits.", ({ mode }) => modeText(mode));
export const get_uid = ofStats("The number of a path's owner.", ({ uid }) => uid);
export const get_gid = ofStats("The number of a path's group.", ({ gid }) => gid);
export const get_user = ofStats("A path's owner.", ({ uid }) => userName(uid) ?? uid);
export const get_group = ofStats("A path's group.", ({ gid }) => groupName(gid) ?? gid);

export const user_to_uid = defineFunction({
  summary: "A user's number, or empty text.",
  effect: "reads",
  args: { user: text("The user.") },
  run: ({ user }) => uidOf(user) ?? "",
});

export const group_to_gid = defineFunction({
  summary: "A group's number, or empty text.",
  effect: "reads",
  args: { group: text("The group.") },
  run: ({ group }) => gidOf(group) ?? "",
});

export const uid_to_user = defineFunction({
  summary: "A user's name, or the number if it has none.",
  effect: "reads",
  args: { uid: integer("The number.") },
  run: ({ uid }) => userName(uid) ?? uid,
});

export const gid_to_group = defineFunction({
  summary: "A group's name, or the number if it has none.",
  effect: "reads",
  args: { gid: integer("The number.") },
  run: ({ gid }) => groupName(gid) ?? gid,
});

const TYPES: Readonly<Record<number, string>> = {
  1: "pipe",
  2: "char",
  4: "dir",
  6: "block",
  10: "link",
  12: "socket",
};

export const stats = defineFunction({
  summary: "A path's type, owner, mode, size and times.",
  effect: "reads",
  args: { path, hash_type: optional(text("Give this hash of it too, as `sum`.")), follow_symlinks },
  async run(args) {
    const leads = statOf(args.path) !== undefined;
    const {
      ino: inode,
      uid,
      gid,
      size,
      mode,
      atimeMs,
      mtimeMs,
      ctimeMs,
    } = existing(args.path, args.follow_symlinks && leads);
    const [atime, mtime, ctime] = [atimeMs, mtimeMs, ctimeMs].map((ms) => float(ms / 1000));
    const owner = { uid, gid, group: groupName(gid) ?? gid, user: userName(uid) ?? uid };
    const sum = args.hash_type && (await hashFile(args.path, args.hash_type));
    const target = leads
      ? fs.realpathSync(args.path)
      : nodePath.resolve(nodePath.dirname(args.path), fs.readlinkSync(args.path));
    return {
      inode,
      ...owner,
      atime,
      mtime,
      ctime,
      size,
      mode: modeText(mode),
      sum,
      type: TYPES[mode >> 12] ?? "file",
      target,
    };
  },
});

export const access = defineFunction({
  summary: "Whether a path is there (f), or can be read (r), written (w) or run (x).",
  effect: "reads",
  args: { path: absolutePath("The path."), mode: oneOf(["f", "r", "w", "x"], "What to ask.") },
  run: (args) =>
    fs.promises.access(args.path, { f: 0, x: 1, w: 2, r: 4 }[args.mode]).then(
      () => true,
      () => false,
    ),
});

export const readlink = defineFunction({
  summary: "Where a link leads.",
  effect: "reads",
  args: { path: absolutePath("The link."), canonicalize: optional(flag("Follow every link to the end."), false) },
  run(args) {
    if (!existing(args.path, false).isSymbolicLink()) throw new UserError(`${args.path} is not a link.`);
    return args.canonicalize ? fs.realpathSync(args.path) : fs.readlinkSync(args.path);
  },
});

export const read = defineFunction({
  summary: "What a file holds.",
  effect: "reads",
  args: { path, binary: optional(flag("Give bytes and not text."), false) },
  run(args) {
    existing(args.path);
    const bytes = fs.readFileSync(args.path);
    return args.binary ? bytes : bytes.toString().replace(/\r\n?/g, "\n");
  },
});

export const get_hash = defineFunction({
  summary: "A file's hash, in hex.",
  effect: "reads",
  args: { path, form: optional(text("The kind of hash."), "sha256") },
  run: (args) => existing(args.path) && hashFile(args.path, args.form),
});

export { get_hash as get_sum };

export const check_hash = defineFunction({
  summary: "Whether a file has a hash.",
  effect: "reads",
  args: { path, file_hash: text("`HEX`, `TYPE=HEX` or `TYPE:HEX`.") },
  async run(args) {
    const digest = parseDigest(args.file_hash.replace(":", "="));
    if (!digest)
      throw new UserError(
        `'${args.file_hash}' is not a hash: give its hex digits, alone or after sha256= or the like.`,
      );
    existing(args.path);
    return (await hashFile(args.path, digest.algorithm)) === digest.hex;
  },
});

export const get_diff = defineFunction({
  summary: "The unified diff of two files, each local or a salt:// or http(s):// source.",
  effect: "reads",
  args: {
    file1: text("The old one."),
    file2: text("The new one."),
    saltenv: optional(text("The environment of salt:// sources.")),
    show_filenames: optional(flag("Name them in its head."), true),
    show_changes: optional(flag("With False, say only that they differ."), true),
  },
  async run({ file1, file2, saltenv, show_filenames, show_changes }, context) {
    const names = [
      await requireSource(context, file1, { saltenv }),
      await requireSource(context, file2, { saltenv }),
    ] as const;
    const [before, after] = [fs.readFileSync(names[0]), fs.readFileSync(names[1])];
    if (before.equals(after)) return "";
    return show_changes
      ? describeDifference(before, after, show_filenames ? names : undefined)
      : "<show_changes=False>";
  },
});
