// `file_tree`: the files below hosts/ID and nodegroups/NAME, with folders as mappings.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../errors.ts";
import { statIfThere } from "../../files/folders.ts";
import { tableRoots } from "../../files/roots.ts";
import { type Bound, either, flag, listOf, optional, text, unsupported } from "../../functions/args.ts";
import type { Context } from "../../functions/context.ts";
import { renderSls } from "../../render/pipeline.ts";
import { matchesSelf } from "../../targeting/self.ts";
import { targetingOptions } from "../../targeting/targeting.options.ts";
import { fnmatch } from "../../values/fnmatch.ts";
import { update } from "../../values/merge.ts";
import { str } from "../../values/repr.ts";
import type { Dict, Value } from "../../values/value.ts";
import type { Compilation } from "../compilation.ts";
import { readSettings } from "./settings.ts";

const table = {
  root_dir: text(),
  follow_dir_links: optional(flag(), false),
  debug: optional(flag(), false),
  keep_newline: optional(either(flag(), listOf(text())), false),
  render_default: optional(text()),
  renderer_blacklist: unsupported("use the option renderer_blacklist."),
  renderer_whitelist: unsupported("use the option renderer_whitelist."),
  template: optional(flag(), false),
};
type Settings = Bound<typeof table>;

async function readFile(context: Context, settings: Settings, file: string, name: string): Promise<Value> {
  const { keep_newline, template, render_default } = settings;
  const keeps = Array.isArray(keep_newline) ? keep_newline.some((pattern) => fnmatch(name, pattern)) : keep_newline;
  const whole = fs.readFileSync(file);
  const source = !keeps && whole.at(-1) === 0x0a ? whole.subarray(0, -1) : whole;
  if (template) return (await renderSls(context, { source, path: file, renderer: render_default })).data;
  return isUtf8(source) ? source.toString() : source;
}

async function readFolder(context: Context, settings: Settings, top: string, below = ""): Promise<Dict> {
  const data: Dict = new Map();
  for (const entry of fs.readdirSync(path.join(top, below)).sort()) {
    const [name, file] = [path.join(below, entry), path.join(top, below, entry)];
    const stats = statIfThere(file);
    if (stats?.isFile()) data.set(entry, await readFile(context, settings, file, name));
    else if (stats?.isDirectory()) {
      const isEntered = settings.follow_dir_links || !fs.lstatSync(file).isSymbolicLink();
      data.set(entry, isEntered ? await readFolder(context, settings, top, name) : new Map());
    }
  }
  return data;
}

async function rootsOf({ options, request }: Compilation, folder: string): Promise<string[]> {
  if (path.isAbsolute(folder)) return [folder];
  if (!request.pillarenv) throw new UserError(`The root_dir '${folder}' is relative, which needs a pillarenv.`);
  const roots = await tableRoots(options.pillar_roots, true).roots(request.pillarenv);
  return [...new Set(roots.map(({ directory }) => path.join(directory, folder)))];
}

export async function fromFileTree(compilation: Compilation, entry: Value): Promise<Dict> {
  const { context } = compilation;
  const { id } = context.config;
  const settings = readSettings("file_tree", table, entry);
  if (path.isAbsolute(settings.root_dir) && !fs.existsSync(settings.root_dir)) {
    throw new UserError(`The root_dir ${settings.root_dir} does not exist.`);
  }
  const folders: string[] = [];
  for (const name of [...targetingOptions.read(context.config).nodegroups.keys()].map(str).sort()) {
    if (await matchesSelf(context, { type: "nodegroup", expression: name })) folders.push(`nodegroups/${name}`);
  }
  if (!/\/|^\.*$/.test(id)) folders.push(`hosts/${id}`);

  const data: Dict = new Map();
  for (const root of await rootsOf(compilation, settings.root_dir)) {
    for (const folder of folders.map((name) => path.join(root, name))) {
      if (statIfThere(folder)?.isDirectory()) update(data, await readFolder(context, settings, folder));
      else if (settings.debug) context.log.debug(`ext_pillar file_tree: there is no folder ${folder}.`);
    }
  }
  return data;
}
