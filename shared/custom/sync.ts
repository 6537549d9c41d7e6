// Brings a tree's custom modules to this machine, by content.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../errors.ts";
import { type Arg, either, mapOf, optional, words } from "../functions/args.ts";
import type { Context } from "../functions/context.ts";
import { readIfThere, replaceFile } from "../host/atomic.ts";
import { didYouMean } from "../values/nearest.ts";
import { customOptions } from "./custom.options.ts";
import { KINDS } from "./language.ts";
import { filesBelow, isPassedOver, syncedRoot } from "./sources.ts";

/** Modules' names: for every kind, or by kind. */
type Names = readonly string[] | ReadonlyMap<string, readonly string[]>;

const names = (doc: string): Arg<Names | undefined> => optional(either(mapOf(words()), words(), doc));

export const SYNC_LISTS = {
  extmod_whitelist: names("The only modules to sync: names, or names by kind. Default: the option of this name."),
  extmod_blacklist: names("The modules not to sync, in the same form."),
};

export interface SyncRequest {
  /** Of two files at the same path, the later environment's wins. */
  readonly environments: readonly string[];
  readonly extmod_whitelist?: Names;
  readonly extmod_blacklist?: Names;
  /** In place of this machine's own folder. */
  readonly into?: string;
}

export interface Synced {
  /** What is new or different, each as `modules.NAME`. */
  readonly copied: string[];
  /** Whether anything was copied or removed. */
  readonly touched: boolean;
}

type Syncing = Pick<Context, "config" | "files" | "log">;

const PYTHON = /\.(pyx?|so|zip)$/;
const SCRIPT = /\.[mc]?[jt]s$/;

/** Where a kind's name in functions and results is not its folder's. */
const FOLDER_NAMES: Readonly<Record<string, string>> = { proxymodules: "proxy" };

const dotted = (file: string): string => file.replace(/\.[^./]+$/, "").replaceAll("/", ".");

/** Each file that the tree has of a kind, relative to the kind's folder, with its environment. */
async function wantedFiles(
  { config, files }: Syncing,
  kind: string,
  request: SyncRequest,
): Promise<Map<string, string>> {
  const options = customOptions.read(config);
  const ofKind = (list?: Names): readonly string[] | undefined => (list && "get" in list ? list.get(kind) : list);
  const only = ofKind(request.extmod_whitelist ?? options.extmod_whitelist);
  const never = ofKind(request.extmod_blacklist ?? options.extmod_blacklist);
  const wanted = new Map<string, string>();
  for (const saltenv of request.environments) {
    const all = (await files.list(saltenv, `_${kind}`)).files.map((file) => path.relative(`_${kind}`, file));
    const hasScripts = all.some((file) => SCRIPT.test(file));
    for (const file of all) {
      const isCode = PYTHON.test(file) || SCRIPT.test(file) || (hasScripts && file.endsWith(".json"));
      const isListed = (only?.includes(dotted(file)) ?? true) && !never?.includes(dotted(file));
      if (isCode && isListed && !file.split("/").some(isPassedOver)) wanted.set(file, saltenv);
    }
  }
  return wanted;
}

/** A file's content in the tree, unless `local` has the same. */
async function ifDifferent(
  { files }: Syncing,
  file: string,
  saltenv: string,
  local: string,
): Promise<Uint8Array | undefined> {
  const held = readIfThere(local);
  const digest = held && createHash("sha256").update(held).digest("hex");
  return digest && digest === (await files.stat(file, saltenv))?.sha256 ? undefined : files.read(file, saltenv);
}

/** Takes with it the folders that it leaves empty, or with nothing but an interpreter's cache. */
function remove(folder: string, file: string): void {
  fs.rmSync(path.join(folder, file), { force: true });
  for (let above = path.dirname(file); above !== "."; above = path.dirname(above)) {
    if (!filesBelow(path.join(folder, above)).length)
      fs.rmSync(path.join(folder, above), { recursive: true, force: true });
  }
}

/** All is fetched before anything is changed, so a sync that is cut off from its master leaves the old modules whole. */
async function syncKind(context: Syncing, kind: string, request: SyncRequest): Promise<Synced> {
  const { config, log } = context;
  const root = request.into ?? syncedRoot(config);
  const folder = path.join(root, `_${kind}`);
  const wanted = await wantedFiles(context, kind, request);
  const fetched = await Promise.all(
    [...wanted].map(async ([file, saltenv]) => {
      const bytes = await ifDifferent(context, `_${kind}/${file}`, saltenv, path.join(folder, file));
      return bytes ? [{ file, bytes }] : [];
    }),
  );
  const fresh = fetched.flat();
  const gone = customOptions.read(config).clean_dynamic_modules
    ? filesBelow(folder).filter((file) => !wanted.has(file))
    : [];
  if (!fresh.length && !gone.length) return { copied: [], touched: false };
  const { withLock } = await import("../host/lock.ts");
  await withLock(path.join(root, ".lock"), () => {
    for (const file of gone) remove(folder, file);
    for (const { file, bytes } of fresh)
      replaceFile(path.join(folder, file), bytes, { mode: 0o600, makeFolders: true });
  });
  const copied = fresh.map(({ file }) => `${kind}.${dotted(file)}`);
  if (copied.length && !KINDS.some((known) => known === kind))
    log.warning(`These were synced, but custom modules of their kind are never loaded: ${copied.join(", ")}.`);
  return { copied, touched: true };
}

/** A slip in an environment's name would otherwise remove every module. */
async function checkEnvironments({ files }: Syncing, { environments }: SyncRequest): Promise<void> {
  if (environments.includes("base")) return;
  const known = await files.environments();
  if (known.includes("__env__") || environments.some((name) => known.includes(name))) return;
  const [first = ""] = environments;
  throw new UserError(`There is no environment '${first}', so nothing was synced.${didYouMean(first, known)}`);
}

/** Syncs these kinds, which are named as in `saltutil.sync_KIND`. */
export async function syncKinds(
  context: Syncing,
  kinds: readonly string[],
  request: SyncRequest,
): Promise<Map<string, Synced>> {
  await checkEnvironments(context, request);
  const syncs = kinds.map(
    async (kind) => [kind, await syncKind(context, FOLDER_NAMES[kind] ?? kind, request)] as const,
  );
  return new Map(await Promise.all(syncs));
}

/** The result of `saltutil.sync_all`. */
export const copiedByKind = (synced: ReadonlyMap<string, Synced>): Map<string, string[]> =>
  new Map([...synced].map(([kind, { copied }]) => [kind, copied]));

/** The names of the synced files, by kind. */
export function listSynced({ config }: Pick<Context, "config">): Map<string, string[]> {
  const byKind = new Map<string, string[]>();
  for (const file of filesBelow(syncedRoot(config))) {
    const [kind, name] = [file.slice(1, file.indexOf("/")), path.basename(file).replace(/\..*/, "")];
    byKind.set(kind, [...new Set(byKind.get(kind)).add(name)]);
  }
  return byKind;
}
