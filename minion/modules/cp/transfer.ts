// What the functions of `cp` share.
import fs from "node:fs";
import path from "node:path";
import { ownFolder } from "../../../shared/config/config.ts";
import { UserError } from "../../../shared/errors.ts";
import { confine, statIfThere } from "../../../shared/files/folders.ts";
import { hashFile } from "../../../shared/files/hash.ts";
import { downloadPath, type FetchOptions, fetchSource, localPath } from "../../../shared/files/source.ts";
import { parseSaltUrl, type SaltUrl, withoutCredentials } from "../../../shared/files/url.ts";
import { optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";

export const source = text("A `salt://`, `file://`, `http://` or `https://` URL, or an absolute path.");
export const saltenv = optional(text("The environment, unless the URL names one."));

export const inEnvironment = (context: Context, name: string | undefined): Context =>
  name ? { ...context, saltenv: name } : context;

/** A `salt://` URL, with the environment that it is looked up in. */
export function served(context: Context, url: string): Required<SaltUrl> {
  const parsed = parseSaltUrl(url);
  if (!parsed) throw new UserError(`'${withoutCredentials(url)}' must start with salt://.`);
  return { path: parsed.path, saltenv: parsed.saltenv ?? context.saltenv };
}

/** A path in the cache, which users' names cannot lead out of. */
export function inCache({ config }: Context, ...names: string[]): string {
  const bad = names.find((name) => confine(name) === undefined);
  if (bad !== undefined) throw new UserError(`'${bad}' leads out of the roots.`);
  return path.join(ownFolder(config, "cache"), ...names);
}

/** Where a source's copy is kept, whether or not it is there yet. */
export function cachePath(context: Context, url: string): string {
  const local = localPath(url);
  if (local !== undefined) return inCache(context, "localfiles", path.normalize(local).slice(1));
  if (!parseSaltUrl(url)) return downloadPath(context.config, url);
  const file = served(context, url);
  return inCache(context, "files", file.saltenv, file.path);
}

export async function copyIfDifferent(file: string, destination: string): Promise<void> {
  if (file === destination) return;
  const isSameSize = statIfThere(destination)?.size === fs.statSync(file).size;
  if (isSameSize && (await hashFile(file)) === (await hashFile(destination))) return;
  replaceFile(destination, { copyOf: file }, { makeFolders: true });
}

/** Whether a file holds what a `salt://` URL names, which is not fetched to find that out. */
export async function isCopyOf(context: Context, url: string, copy: string): Promise<boolean> {
  const [name, size] = [parseSaltUrl(url), statIfThere(copy)?.size];
  if (!name || size === undefined) return false;
  const wanted = await context.files.stat(name.path, name.saltenv ?? context.saltenv);
  return wanted?.size === size && wanted.sha256 === (await hashFile(copy, "sha256", context.config));
}

export function makeCacheFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** A file from the roots is copied, so that a caller who changes or removes it cannot harm the tree. */
export async function cached(context: Context, url: string, options?: FetchOptions): Promise<string | undefined> {
  const name = parseSaltUrl(url);
  const held = name && confine(name.path) ? cachePath(context, url) : undefined;
  if (held && (await isCopyOf(context, url, held))) return held;
  const file = await fetchSource(context, url, options);
  if (file === undefined) context.log.info(`${withoutCredentials(url)} was not found.`);
  if (file === undefined || !parseSaltUrl(url)) return file;
  const copy = cachePath(context, url);
  makeCacheFolder(path.dirname(copy));
  await copyIfDifferent(file, copy);
  return copy;
}

/** The file that `dest` means: a folder gets the source's name. Undefined, and logged, if its folder is missing. */
export function destinationOf({ log }: Context, url: string, dest: string, makedirs: boolean): string | undefined {
  const isFolder = dest.endsWith("/") || statIfThere(dest)?.isDirectory();
  const file = isFolder ? path.join(dest, path.basename(parseSaltUrl(url)?.path ?? url.replace(/\?.*/, ""))) : dest;
  if (makedirs || fs.existsSync(path.dirname(file))) return file;
  log.error(`The folder ${path.dirname(file)} does not exist. makedirs=True creates it.`);
  return undefined;
}

const BY_LENGTH: Readonly<Record<number, string>> = {
  32: "md5",
  40: "sha1",
  56: "sha224",
  64: "sha256",
  96: "sha384",
  128: "sha512",
};

/** A `source_hash`: a digest, with or without `ALGORITHM=` in front. */
export function expectedHash(written: string | undefined): FetchOptions["hash"] {
  if (!written) return undefined;
  const [, named, digest = ""] = /^(?:(\w+)[=:])?([0-9a-f]+)$/i.exec(written.trim()) ?? [];
  const algorithm = named ?? BY_LENGTH[digest.length];
  if (!algorithm) throw new UserError(`The source_hash '${withoutCredentials(written)}' is not a checksum in hex.`);
  return { algorithm, digest };
}
