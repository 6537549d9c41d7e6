// Copying files to a place that the caller names.

import fs from "node:fs";
import { posix } from "node:path";
import { statIfThere } from "../../../shared/files/folders.ts";
import { fetchSource } from "../../../shared/files/source.ts";
import { parseSaltUrl, saltUrl } from "../../../shared/files/url.ts";
import { anyValue, flag, integer, keywords, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { renderText } from "../../../shared/render/pipeline.ts";
import { str } from "../../../shared/values/repr.ts";
import {
  cached,
  copyIfDifferent,
  destinationOf,
  expectedHash,
  inCache,
  inEnvironment,
  isCopyOf,
  makeCacheFolder,
  saltenv,
  served,
  source,
} from "./transfer.ts";

const dest = text("Where to write. Empty means the cache.");
const makedirs = optional(flag("Create missing folders."), false);
const template = optional(text("Render `path` and `dest` themselves with this engine first."));
const gzip = optional(
  integer("Salt's compression on the way. Files travel as they are here, and the copy is the same."),
);

async function renderedNames(
  context: Context,
  args: { path: string; dest: string; template?: string },
): Promise<string[]> {
  if (!args.template) return [args.path, args.dest];
  const render = (name: "path" | "dest"): Promise<string> =>
    renderText(context, { source: args[name], path: `the argument '${name}'`, renderer: args.template });
  return [await render("path"), await render("dest")];
}

/** The file written; undefined if the source is missing, and false if the destination's folder is. */
async function copy(
  context: Context,
  url: string,
  to: string,
  options: { makedirs: boolean; source_hash?: string },
): Promise<string | false | undefined> {
  const hash = expectedHash(options.source_hash);
  if (!to) return cached(context, url, { hash });
  if (statIfThere(to)?.isFile() && (await isCopyOf(context, url, to))) return to;
  const file = await fetchSource(context, url, { hash });
  if (file === undefined) return undefined;
  const destination = destinationOf(context, url, to, options.makedirs);
  if (destination !== undefined) await copyIfDifferent(file, destination);
  return destination ?? false;
}

export const get_file = defineFunction({
  summary: "Copy a file from the file server. Gives the path written, or empty text if there is no such file.",
  effect: "idempotent",
  args: { path: source, dest, saltenv, makedirs, template, gzip },
  async run(args, outer) {
    const context = inEnvironment(outer, args.saltenv);
    const [url = "", to = ""] = await renderedNames(context, args);
    return (await copy(context, url, to, args)) ?? "";
  },
});

async function contentOf(context: Context, url: string, source_hash?: string): Promise<string | false> {
  const file = await fetchSource(context, url, { hash: expectedHash(source_hash) });
  return file !== undefined && fs.readFileSync(file, "utf8");
}

export const get_url = defineFunction({
  summary: "Copy a file from a URL. Gives the path written, or False if there is no such file.",
  effect: "idempotent",
  args: {
    path: source,
    dest: optional(anyValue(`${dest.doc} None gives the content instead.`), ""),
    saltenv,
    makedirs,
    source_hash: optional(text("The checksum that a download must have.")),
  },
  async run(args, outer) {
    const context = inEnvironment(outer, args.saltenv);
    if (args.dest === null) return contentOf(context, args.path, args.source_hash);
    return (await copy(context, args.path, str(args.dest), args)) ?? false;
  },
});

export const get_file_str = defineFunction({
  summary: "Give a file's content, or False if there is no such file.",
  effect: "reads",
  args: { path: source, saltenv },
  run: (args, context) => contentOf(inEnvironment(context, args.saltenv), args.path),
});

export const get_template = defineFunction({
  summary: "Render a template into a file. Gives the path written, or empty text if there is no such template.",
  effect: "idempotent",
  args: {
    path: source,
    dest,
    template: optional(text("The template engine."), "jinja"),
    saltenv,
    makedirs,
    variables: keywords("More variables for the template."),
  },
  async run(args, outer) {
    const url = parseSaltUrl(args.path);
    const context = inEnvironment(outer, url?.saltenv ?? args.saltenv);
    const file = await fetchSource(context, args.path);
    if (file === undefined) return "";
    const path = url?.path ?? file;
    const request = { source: fs.readFileSync(file), path, renderer: args.template, variables: args.variables };
    const rendered = await renderText(context, request);
    const to = args.dest || inCache(context, "rendered", context.saltenv, path.replace(/^\/+/, ""));
    if (!args.dest) makeCacheFolder(posix.dirname(to));
    const destination = destinationOf(context, args.path, to, args.makedirs);
    if (destination !== undefined) replaceFile(destination, rendered, { makeFolders: true });
    return destination ?? "";
  },
});

export const get_dir = defineFunction({
  summary: "Copy a folder from the file server into another, and list what was written.",
  effect: "idempotent",
  args: { path: text("A `salt://` URL."), dest: text("The folder to copy it into."), saltenv, template, gzip },
  async run(args, outer) {
    const context = inEnvironment(outer, args.saltenv);
    const [url = "", to = ""] = await renderedNames(context, args);
    const folder = served(context, url);
    const { files, emptyDirectories } = await context.files.list(folder.saltenv, folder.path);
    const placeOf = (name: string): string => posix.join(to, posix.relative(posix.dirname(folder.path), name));
    const written = emptyDirectories.map(placeOf);
    for (const empty of written) fs.mkdirSync(empty, { recursive: true });
    for (const name of files.filter((file) => file !== folder.path)) {
      const file = await copy(context, saltUrl(name, folder.saltenv), placeOf(name), { makedirs: true });
      if (file) written.push(file);
    }
    return written.sort();
  },
});
