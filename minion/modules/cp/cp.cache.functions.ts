// The minion's cache of files.
import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { isIncluded } from "../../../shared/files/filter.ts";
import { statIfThere } from "../../../shared/files/folders.ts";
import { saltUrl } from "../../../shared/files/url.ts";
import { flag, listOf, optional, text, words } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import {
  cached,
  cachePath,
  copyIfDifferent,
  expectedHash,
  inCache,
  inEnvironment,
  makeCacheFolder,
  saltenv,
  served,
  source,
} from "./transfer.ts";

async function cacheAll(context: Context, urls: readonly string[]): Promise<(string | false)[]> {
  const files: (string | false)[] = [];
  for (const url of urls) files.push((await cached(context, url)) ?? false);
  return files;
}

export const cache_file = defineFunction({
  summary: "Copy a file into the cache. Gives its path there, or False if there is no such file.",
  effect: "idempotent",
  args: {
    path: source,
    saltenv,
    source_hash: optional(text("The checksum that a download must have. A cached copy that has it is used.")),
    verify_ssl: optional(flag("Check the server's certificate."), true),
    use_etag: optional(flag("Download again only if the server says that the file has changed."), false),
  },
  async run(args, context) {
    const options = { hash: expectedHash(args.source_hash), verifySsl: args.verify_ssl, useEtag: args.use_etag };
    return (await cached(inEnvironment(context, args.saltenv), args.path, options)) ?? false;
  },
});

export const cache_files = defineFunction({
  summary: "Copy several files into the cache.",
  effect: "idempotent",
  args: { paths: words("Their URLs."), saltenv },
  run: (args, context) => cacheAll(inEnvironment(context, args.saltenv), args.paths),
});

export const cache_dir = defineFunction({
  summary: "Copy a folder of the file server into the cache.",
  effect: "idempotent",
  args: {
    path: text("A `salt://` URL."),
    saltenv,
    include_empty: optional(flag("Also make its empty folders."), false),
    include_pat: optional(listOf(text(), "Only files that match: globs, or regular expressions after `E@`.")),
    exclude_pat: optional(listOf(text(), "No files that match.")),
  },
  async run(args, context) {
    const folder = served(inEnvironment(context, args.saltenv), args.path);
    const { files, emptyDirectories } = await context.files.list(folder.saltenv, folder.path);
    const wanted = files.filter((name) => name !== folder.path && isIncluded(name, args.include_pat, args.exclude_pat));
    const copies = await cacheAll(
      context,
      wanted.map((name) => saltUrl(name, folder.saltenv)),
    );
    const folders = args.include_empty
      ? emptyDirectories.map((name) => inCache(context, "files", folder.saltenv, name))
      : [];
    folders.forEach(makeCacheFolder);
    return [...copies.filter(Boolean), ...folders];
  },
});

export const cache_master = defineFunction({
  summary: "Copy a whole environment into the cache.",
  effect: "idempotent",
  args: { saltenv },
  async run(args, outer) {
    const context = inEnvironment(outer, args.saltenv);
    return cacheAll(
      context,
      (await context.files.list(context.saltenv)).files.map((name) => saltUrl(name)),
    );
  },
});

export const cache_local_file = defineFunction({
  summary: "Copy a file of this machine into the cache.",
  effect: "idempotent",
  args: { path: text("The file.") },
  async run({ path }, context) {
    if (!statIfThere(path)?.isFile()) return "";
    const copy = cachePath(context, resolve(path));
    makeCacheFolder(dirname(copy));
    await copyIfDifferent(path, copy);
    return copy;
  },
});

export const cache_dest = defineFunction({
  summary: "Give the path that a file has, or would have, in the cache.",
  effect: "reads",
  args: { url: source, saltenv },
  run: (args, context) => cachePath(inEnvironment(context, args.saltenv), args.url),
});

export const is_cached = defineFunction({
  summary: "Give a file's path in the cache, or empty text if it is not there.",
  effect: "reads",
  args: { path: source, saltenv },
  run(args, context) {
    const file = cachePath(inEnvironment(context, args.saltenv), args.path);
    return fs.existsSync(file) ? file : "";
  },
});

function filesBelow(folder: string): string[] {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
  return names.map((name) => `${folder}/${name}`).filter((file) => statIfThere(file)?.isFile());
}

export const list_minion = defineFunction({
  summary: "List the files in the cache.",
  effect: "reads",
  args: { saltenv },
  run: (args, context) =>
    [inCache(context, "files", args.saltenv ?? context.saltenv), inCache(context, "localfiles")]
      .flatMap(filesBelow)
      .sort(),
});
