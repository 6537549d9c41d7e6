import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { codeOf, UserError } from "../../../shared/errors.ts";
import { kind, readAs, text } from "../../../shared/functions/args.ts";
import { accountOf } from "../../../shared/host/accounts.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { compileRegex } from "../../../shared/values/regex.ts";

export const expandHome = (file: string): string =>
  file.replace(/^~([^/]*)/, (whole, user: string) => (user ? (accountOf(user)?.home ?? whole) : os.homedir()));

/** A path, with `~` expanded and no slash at its end. */
export const anyPath = kind("a path", (value) => {
  const written = readAs(text(), value);
  return written === undefined ? undefined : expandHome(written).replace(/(?<=.)\/+$/, "");
});

export const absolutePath = kind("an absolute path", (value) => {
  const file = readAs(anyPath(), value);
  return file?.startsWith("/") ? file : undefined;
});

/** Undefined when nothing is there. With `follow`, that includes a link that leads nowhere. */
export function statOf(file: string, follow = true): fs.Stats | undefined {
  try {
    return (follow ? fs.statSync : fs.lstatSync)(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR" || codeOf(error) === "ELOOP") return undefined;
    throw error;
  }
}

export function existing(file: string, follow = true): fs.Stats {
  const stats = statOf(file, follow);
  if (!stats) throw new UserError(`${file} is not there.`);
  return stats;
}

export const isFolder = (file: string): boolean => statOf(file)?.isDirectory() === true;

/** Everything below a folder, parents first. It goes into no link, and no deeper than `depth` folders. */
export function* walk(folder: string, depth = Number.POSITIVE_INFINITY): Generator<{ file: string; entry: fs.Dirent }> {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const file = path.join(folder, entry.name);
    yield { file, entry };
    if (entry.isDirectory() && depth > 0) yield* walk(file, depth - 1);
  }
}

/** Removes a file, a link or a whole tree, and never what a link leads to. */
export function remove(file: string): void {
  if (path.resolve(file) === "/") throw new UserError("Refusing to remove /.");
  if (statOf(file, false)?.isDirectory()) fs.rmSync(file, { recursive: true });
  else if (statOf(file, false)) fs.unlinkSync(file);
}

/** Renames, or copies and removes when the two lie on different file systems. */
export function move(from: string, to: string, mayCopy = true): void {
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "EXDEV" || !mayCopy) throw error;
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    remove(from);
  }
}

/** Salt's `include_pat` and `exclude_pat`: globs, or regular expressions after `E@`. */
export const matchesAny = (name: string, patterns: readonly string[]): boolean =>
  patterns.some((one) => (one.startsWith("E@") ? compileRegex(one.slice(2)).search(name) : fnmatch(name, one)));

/** The link is made beside its place and renamed, so that the name never leads nowhere. */
export function replaceWithLink(file: string, target: string, link: typeof fs.linkSync = fs.symlinkSync): void {
  const draft = path.join(path.dirname(file), `.saltern-${crypto.randomUUID()}`);
  link(target, draft);
  try {
    fs.renameSync(draft, file);
  } catch (error) {
    fs.unlinkSync(draft);
    throw error;
  }
}
