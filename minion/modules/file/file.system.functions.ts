// What the file system keeps about a path, and a file's bytes by position.
import fs from "node:fs";
import { integer, oneOf, optional, rest, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { which } from "../../../shared/host/exec.ts";
import { float, tuple } from "../../../shared/values/value.ts";
import { readPart } from "./content.ts";
import { deviceNumbers, makeNode, nodeArguments } from "./nodes.ts";
import { absolutePath, anyPath, existing, statOf } from "./paths.ts";

const path = anyPath("The path.");
const offset = integer("Where to start, in bytes.");

export const lstat = defineFunction({
  summary: "The system's own fields for a path, with no link followed. Empty if it is not there.",
  effect: "reads",
  args: { path: absolutePath("The path.") },
  run(args) {
    const stats = statOf(args.path, false);
    if (!stats) return {};
    const times = (["atime", "ctime", "mtime"] as const).map((key) => [`st_${key}`, float(stats[`${key}Ms`] / 1000)]);
    const numbers = (["gid", "mode", "nlink", "size", "uid"] as const).map((key) => [`st_${key}`, stats[key]]);
    return Object.fromEntries([...times, ...numbers]);
  },
});

const MOUNT_FLAGS: Readonly<Record<string, number>> = {
  ro: 1,
  nosuid: 2,
  nodev: 4,
  noexec: 8,
  sync: 16,
  mand: 64,
  noatime: 1024,
  nodiratime: 2048,
  relatime: 4096,
};
const VFS_FORMATS = {
  bavail: "a",
  bfree: "f",
  blocks: "b",
  bsize: "s",
  favail: "d",
  ffree: "d",
  files: "c",
  frsize: "S",
  namemax: "l",
};

function mountFlags(file: string): number {
  const mounts = fs
    .readFileSync("/proc/self/mounts", "utf8")
    .split("\n")
    .map((line) => line.split(" "));
  const real = `${fs.realpathSync(file)}/`.replaceAll(" ", "\\040");
  const above = mounts.filter(([, point]) => point && real.startsWith(point.replace(/\/?$/, "/")));
  const [, , , options = ""] = above.sort(([, a = ""], [, b = ""]) => a.length - b.length).at(-1) ?? [];
  return options.split(",").reduce((bits, option) => bits | (MOUNT_FLAGS[option] ?? 0), 0);
}

export const statvfs = defineFunction({
  summary: "The sizes and limits of the file system that a path lies on.",
  effect: "reads",
  args: { path: absolutePath("The path.") },
  async run(args, { exec }) {
    existing(args.path);
    const format = Object.values(VFS_FORMATS).map((letter) => `%${letter}`);
    const numbers = (await exec(["stat", "-f", "-c", format.join(" "), args.path], { check: true })).stdout.split(" ");
    return {
      ...Object.fromEntries(Object.keys(VFS_FORMATS).map((key, i) => [`f_${key}`, Number(numbers[i])])),
      f_flag: mountFlags(args.path),
    };
  },
});

export const truncate = defineFunction({
  summary: "Cut or stretch a file to a length.",
  effect: "idempotent",
  args: { path, length: integer("In bytes.") },
  run: (args) => existing(args.path) && fs.truncateSync(args.path, args.length),
});

export const seek_read = defineFunction({
  summary: "Some bytes of a file.",
  effect: "reads",
  args: { path, size: integer("How many."), offset },
  run: (args) => existing(args.path) && readPart(args.path, args.size, args.offset),
});

export const seek_write = defineFunction({
  summary: "Write over a part of a file, and give the number of bytes.",
  effect: "idempotent",
  args: { path, data: text("What to write."), offset },
  async run(args) {
    existing(args.path);
    const handle = await fs.promises.open(args.path, "rs+");
    return (await handle.write(args.data, args.offset).finally(() => handle.close())).bytesWritten;
  },
});

export const lsattr = defineFunction({
  summary: "The `chattr` attributes of a file, or of each path in a folder. None without the program `lsattr`.",
  effect: "reads",
  args: { path },
  async run(args, { exec }) {
    if (!which("lsattr")) return null;
    existing(args.path);
    const { stdout } = await exec(["lsattr", "--", args.path]);
    return new Map(
      [...stdout.matchAll(/^(\S+) +(.*)$/gm)].map(([, letters = "", file = ""]) => [
        file,
        [...letters.replaceAll("-", "")],
      ]),
    );
  },
});

export const chattr = defineFunction({
  summary: "Add or remove attributes of files, and give whether that worked.",
  effect: "idempotent",
  args: {
    files: rest(path),
    operator: oneOf(["add", "remove"], "What to do."),
    attributes: text("Their letters, such as `ai`."),
    flags: optional(text("The letters of the program's options, such as `R`.")),
    version: optional(text("The files' version number.")),
  },
  async run({ files, operator, attributes, flags, version }, { exec, log }) {
    const options = [...(flags ? [`-${flags}`] : []), ...(version ? ["-v", version] : [])];
    const { status, stderr } = await exec([
      "chattr",
      ...options,
      (operator === "add" ? "+" : "-") + attributes,
      "--",
      ...files,
    ]);
    if (status) log.error(stderr.trim());
    return status === 0;
  },
});

export const get_devmm = defineFunction({
  summary: "A device's major and minor numbers, or two zeros.",
  effect: "reads",
  args: { name: path },
  run({ name }) {
    const stats = statOf(name);
    return tuple(stats ? deviceNumbers(stats) : [0, 0]);
  },
});

export const mknod = defineFunction({
  summary: "Make a device or a named pipe.",
  args: nodeArguments,
  async run(args, context) {
    const { name } = args;
    if (statOf(name, false)) return { name, changes: {}, comment: `${name} is there already`, result: false };
    return { name, changes: await makeNode(args, context), comment: "", result: true };
  },
});
