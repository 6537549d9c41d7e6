// Finds the custom modules on this machine. It runs none of them, so a daemon may use it.

import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../config/config.ts";
import { customOptions } from "./custom.options.ts";
import { stamp } from "./files.ts";
import type { Kind, Language, Source } from "./language.ts";
import { LANGUAGES } from "./languages.ts";

export interface Found<K extends Kind = Kind> extends Source<K> {
  readonly language: Language;
  /** Its own name, and those that it may choose. */
  readonly claims: ReadonlySet<string>;
}

/** Where a sync puts each kind, in a folder named as in the tree, so that `../_utils/x.ts` leads to the same file. */
export const syncedRoot = (config: Config): string => `${ownFolder(config, "cache")}/extmods`;

export const syncedFolder = (config: Config, kind: string): string => `${syncedRoot(config)}/_${kind}`;

/** The first wins. */
export function foldersOf(config: Config, kind: Kind): string[] {
  const options = customOptions.read(config);
  const { module_dirs, extension_modules } = options;
  const own: Partial<Record<Kind, string[]>> = {
    modules: module_dirs,
    states: options.states_dirs,
    grains: options.grains_dirs,
    runners: options.runner_dirs,
    beacons: options.beacons_dirs,
    utils: options.utils_dirs,
  };
  return [
    ...module_dirs.flatMap((folder) => [path.resolve(folder, kind), path.resolve(folder, `_${kind}`)]),
    ...module_dirs.filter((folder) => path.basename(folder) === `_${kind}`).map((folder) => path.resolve(folder)),
    ...(own[kind] ?? []).map((folder) => path.resolve(folder)),
    syncedFolder(config, kind),
    ...(extension_modules ? [path.resolve(config.root, extension_modules, kind)] : []),
  ];
}

export const isPassedOver = (name: string): boolean => name.startsWith(".") || name === "__pycache__";

/** Every file below a folder, relative to it and sorted. Links to folders are not followed. */
export function filesBelow(folder: string): string[] {
  if (!fs.existsSync(folder)) return [];
  try {
    return fs
      .readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !isPassedOver(name))
      .flatMap((entry) =>
        entry.isDirectory()
          ? filesBelow(path.join(folder, entry.name)).map((file) => `${entry.name}/${file}`)
          : entry.name,
      )
      .sort();
  } catch {
    // A sync has just removed it, or it is another user's.
    return [];
  }
}

/** The module that a file is, if it is one and not a helper of one. */
function moduleOf(relative: string): { name: string; language: Language } | undefined {
  const { dir, name, ext } = path.parse(relative);
  const language = LANGUAGES.find(({ endings }) => endings.includes(ext));
  if (!language || (dir && name !== language.packageFile)) return undefined;
  return /^[^_./][^./]*$/.test(dir || name) ? { name: dir || name, language } : undefined;
}

function textOf(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    // Loading it will say what is wrong.
    return "";
  }
}

/** A module of another kind may act on the machine that it runs on, so a proxy loads it only if it says it may. */
const OF_ANY_MINION: readonly Kind[] = ["proxy", "utils", "pillar"];
const FOR_PROXIES = /^(__proxyenabled__|export const proxyEnabled)\b/m;

const NONE: readonly never[] = [];
const latest = new Map<Kind, { version: string; found: readonly Found[] }>();

/** The modules of a kind, the first winning. It gives the same array for as long as no file changes. */
export function findSources<K extends Kind>(config: Config, kind: K): readonly Found<K>[] {
  const listed = (folder: string) => filesBelow(folder).map((name) => ({ name, file: path.join(folder, name) }));
  const folders = foldersOf(config, kind);
  const files = folders.flatMap(listed);
  if (!files.length) return NONE;
  const utils = foldersOf(config, "utils");
  const stamps = [...files, ...utils.flatMap(listed)].map(({ file }) => stamp(file)).join("\n");
  const version = process.getBuiltinModule("node:crypto").createHash("sha256").update(stamps).digest("hex");
  if (latest.get(kind)?.version !== version) {
    const found = new Map<string, Found>();
    for (const { name, file } of files) {
      const module = moduleOf(name);
      const key = `${module?.name}${module?.language.endings[0]}`;
      if (!module || found.has(key)) continue;
      if (config.isProxy && !OF_ANY_MINION.includes(kind) && !FOR_PROXIES.test(textOf(file))) continue;
      const claims = new Set([module.name, ...module.language.claims(textOf(file))]);
      found.set(key, { ...module, kind, file, folders, utils, version, claims });
    }
    latest.set(kind, { version, found: [...found.values()] });
  }
  return latest.get(kind)?.found as readonly Found<K>[];
}

/** Whether a custom module may be what answers to `name`, which is a module's or a function's. */
export function mayBeCustom(config: Config, kind: Kind, name: string, isBuiltIn: boolean): boolean {
  const [module = ""] = name.split(".");
  return findSources(config, kind).some(({ claims }) => !isBuiltIn || claims.has(module));
}
