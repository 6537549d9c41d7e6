// The one resolver: serves a stack of folders as a FileClient. File roots, pillar roots and git trees all pass here.

import fs from "node:fs";
import path from "node:path";
import { checkFileSize } from "../limits.ts";
import type { FileClient, Listing } from "./client.ts";
import { hashFile } from "./hash.ts";

export interface Root {
  readonly directory: string;
  /** The folder below `salt://` at which it appears. */
  readonly mountpoint?: string;
  /** The folders that its symbolic links may lead into; anywhere if absent. */
  readonly bounds?: readonly string[];
}

export interface RootSource {
  environments(): Promise<string[]>;
  roots(saltenv: string): Promise<Root[]>;
}

export interface ServingRules {
  isIgnored?(file: string): boolean;
  /** Told of a file that is withheld because a link leads out of bounds. */
  onEscape?(file: string): void;
  readonly skipLinkedFolders?: boolean;
  readonly hideLinks?: boolean;
}

/** A path below the roots in its plain form ("" for the top), or undefined if it would leave them. */
export function confine(written: string): string | undefined {
  const plain = path.posix.normalize(written).replace(/\/$/, "");
  if (written.startsWith("/") || written.includes("\0") || plain === ".." || plain.startsWith("../")) return undefined;
  return plain === "." ? "" : plain;
}

/** What is left of `file` below `folder`, or undefined if it lies elsewhere. */
export function below(folder: string, file: string): string | undefined {
  if (folder === "") return file;
  if (file === folder) return "";
  return file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : undefined;
}

/** A loop of links, a file in a folder's place and a name that is too long all mean that nothing is there. */
export function statIfThere(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function leadsInto(folders: readonly string[], file: string): boolean {
  const real = fs.realpathSync.native(file);
  return folders.some((folder) => {
    if (below(folder, real) !== undefined) return true;
    return fs.existsSync(folder) && below(fs.realpathSync.native(folder), real) !== undefined;
  });
}

const inBounds = ({ bounds }: Root, file: string): boolean => !bounds || leadsInto(bounds, file);

class Lister {
  readonly #files = new Set<string>();
  readonly #directories = new Set<string>();
  readonly #empty = new Set<string>();
  readonly #symlinks = new Map<string, string>();

  constructor(
    private readonly folder: string,
    private readonly rules: ServingRules,
  ) {}

  add(root: Root): void {
    if (!statIfThere(root.directory)?.isDirectory()) return;
    const mountpoint = root.mountpoint ?? "";
    for (let above = mountpoint; above !== "" && above !== "."; above = path.dirname(above)) {
      if (below(this.folder, above) !== undefined) this.#directories.add(above);
    }
    this.#walk(root, root.directory, mountpoint, [fs.realpathSync.native(root.directory)]);
  }

  /** `open` holds the real paths of the folders being walked, so that a link to one of them is no endless descent. */
  #walk(root: Root, directory: string, prefix: string, open: readonly string[]): void {
    const entries = fs.readdirSync(directory, { withFileTypes: true });
    if (entries.length === 0 && this.#directories.has(prefix)) this.#empty.add(prefix);
    for (const entry of entries) {
      const name = prefix ? `${prefix}/${entry.name}` : entry.name;
      const isWanted = below(this.folder, name) !== undefined;
      if (!isWanted && below(name, this.folder) === undefined) continue;
      const [full, isLink] = [path.join(directory, entry.name), entry.isSymbolicLink()];
      if (isLink && this.rules.hideLinks) continue;
      const target = isLink ? statIfThere(full) : entry;
      if (isWanted && !this.rules.isIgnored?.(name)) {
        (target?.isDirectory() ? this.#directories : this.#files).add(name);
        if (isLink) this.#noteLink(root, full, name, target !== undefined);
      }
      if (!target?.isDirectory() || (isLink && !this.#mayEnter(root, full))) continue;
      const real = isLink ? fs.realpathSync.native(full) : path.join(open.at(-1) ?? "", entry.name);
      if (!open.includes(real)) this.#walk(root, full, name, [...open, real]);
    }
  }

  #mayEnter(root: Root, link: string): boolean {
    if (this.rules.skipLinkedFolders) return false;
    if (inBounds(root, link)) return true;
    this.rules.onEscape?.(link);
    return false;
  }

  /** A link that is followed out of its root counts as the file it leads to: a copy of the link would dangle. */
  #noteLink(root: Root, link: string, name: string, exists: boolean): void {
    const isKept = !exists || this.rules.skipLinkedFolders || leadsInto([root.directory], link);
    if (isKept && !this.#symlinks.has(name)) this.#symlinks.set(name, fs.readlinkSync(link));
  }

  get listing(): Listing {
    return {
      files: [...this.#files].sort(),
      directories: [...this.#directories].sort(),
      emptyDirectories: [...this.#empty].sort(),
      symlinks: this.#symlinks,
    };
  }
}

export function serveFolders(sources: readonly RootSource[], rules: ServingRules = {}): FileClient {
  async function locate(written: string, saltenv: string): Promise<{ file: string; stats: fs.Stats } | undefined> {
    const name = confine(written);
    if (!name || rules.isIgnored?.(name)) return undefined;
    for (const source of sources) {
      for (const root of await source.roots(saltenv)) {
        const rest = below(root.mountpoint ?? "", name);
        if (!rest) continue;
        const file = path.join(root.directory, rest);
        const stats = statIfThere(file);
        if (!stats?.isFile() || rules.isIgnored?.(file)) continue;
        if (inBounds(root, file)) return { file, stats };
        rules.onEscape?.(file);
      }
    }
    return undefined;
  }

  return {
    async environments() {
      return [...new Set((await Promise.all(sources.map((source) => source.environments()))).flat())];
    },
    async list(saltenv, written = "") {
      const folder = confine(written);
      const lister = new Lister(folder ?? "", rules);
      for (const source of folder === undefined ? [] : sources) {
        for (const root of await source.roots(saltenv)) lister.add(root);
      }
      return lister.listing;
    },
    async stat(name, saltenv) {
      const found = await locate(name, saltenv);
      return found && { size: found.stats.size, mode: found.stats.mode & 0o7777, sha256: await hashFile(found.file) };
    },
    async read(name, saltenv) {
      const found = await locate(name, saltenv);
      if (found) checkFileSize(name, found.stats.size);
      return found && fs.readFileSync(found.file);
    },
    async cache(name, saltenv) {
      return (await locate(name, saltenv))?.file;
    },
  };
}
