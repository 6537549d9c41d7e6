// Node says only that a name was "renamed" or "changed". What happened is worked out from what the name was and is.
import fs from "node:fs";
import path from "node:path";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { attempt, namesIn } from "../grains/system.ts";

export interface Happening {
  /** What was watched: the file, or the folder that holds it. */
  readonly watched: string;
  readonly file: string;
  /** A word of the mask. */
  readonly what: string;
  readonly isFolder?: boolean;
}

interface Seen {
  /** Inode numbers are reused at once, so the birth counts too. */
  readonly identity: string;
  readonly content: string;
  readonly isFolder: boolean;
}

interface Notice {
  readonly folder: string;
  readonly file: string;
  readonly isRename: boolean;
}

/** As many as the kernel queues. */
const MOST_NOTICES = 16_384;

function see(file: string, stat: typeof fs.statSync = fs.lstatSync): Seen | undefined {
  const stats = attempt(() => stat(file, { bigint: true, throwIfNoEntry: false }));
  if (!stats) return undefined;
  const { dev, ino, birthtimeNs, size, mtimeNs } = stats;
  return { identity: `${dev} ${ino} ${birthtimeNs}`, content: `${size} ${mtimeNs}`, isFolder: stats.isDirectory() };
}

/** What a "change" was. */
const changeBetween = (before: Seen | undefined, after: Seen | undefined): string =>
  before && before.content === after?.content ? "attrib" : "modify";

export class WatchedTree {
  readonly #watchers = new Map<string, fs.FSWatcher>();
  readonly #known = new Map<string, Seen | undefined>();
  #notices: Notice[] = [];
  #root?: Seen;
  #hasLooked = false;

  constructor(
    private readonly root: string,
    private readonly reach: { recurse: boolean; auto_add: boolean; excludes(file: string): boolean },
  ) {}

  /** What has happened since the last call. The first one starts to watch. */
  collect(): Happening[] {
    const notices = this.#notices.splice(0);
    const [before, now] = [this.#root, see(this.root, fs.statSync)];
    const own = (what: string): Happening => ({
      watched: this.root,
      file: this.root,
      what,
      isFolder: before?.isFolder,
    });
    const found = before?.isFolder ? this.#interpret(notices) : [];
    if (notices.length >= MOST_NOTICES) found.push({ watched: this.root, file: this.root, what: "q_overflow" });
    if (before?.identity === now?.identity) {
      if (notices.length && !now?.isFolder) found.push(own(changeBetween(before, now)));
    } else {
      this.close();
      if (now) this.#watch(this.root, now, this.reach.recurse);
      if (before)
        found.push(...(now && !now.isFolder ? ["modify", "delete_self"] : ["delete_self", "ignored"]).map(own));
      else if (this.#hasLooked) found.push({ ...own("create"), isFolder: now?.isFolder });
    }
    [this.#root, this.#hasLooked] = [now, true];
    return found;
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
    this.#known.clear();
  }

  /** Gives what it finds in a folder. */
  #watch(folder: string, { isFolder }: Seen, recurse: boolean): Happening[] {
    const hear = (type: string, name: string | null): void => {
      const notice = { folder, file: path.join(folder, name ?? ""), isRename: type === "rename" };
      const last = this.#notices.at(-1);
      const isRepeat = !notice.isRename && last?.file === notice.file && !last.isRename;
      if (!isRepeat && this.#notices.length < MOST_NOTICES && !this.reach.excludes(notice.file))
        this.#notices.push(notice);
    };
    try {
      this.#watchers.get(folder)?.close();
      this.#watchers.set(
        folder,
        fs.watch(folder, hear).on("error", () => {}),
      );
    } catch (error) {
      if (codeOf(error) === "ENOENT") return [];
      throw new UserError(`${folder} cannot be watched: ${messageOf(error)}`);
    }
    return (isFolder ? namesIn(folder) : []).flatMap((name) => {
      const [file, seen] = [path.join(folder, name), see(path.join(folder, name))];
      if (!seen || this.reach.excludes(file)) return [];
      this.#known.set(file, seen);
      const below = recurse && seen.isFolder ? this.#watch(file, seen, true) : [];
      return [{ watched: folder, file, what: "create", isFolder: seen.isFolder }, ...below];
    });
  }

  #forgetBelow(folder: string): void {
    const isWithin = (file: string): boolean => file.startsWith(`${folder}/`);
    for (const file of this.#known.keys()) if (isWithin(file)) this.#known.delete(file);
    for (const [file, watcher] of this.#watchers) {
      if (file !== folder && !isWithin(file)) continue;
      watcher.close();
      this.#watchers.delete(file);
    }
  }

  #interpret(all: readonly Notice[]): Happening[] {
    const present = new Map([...new Set(all.map(({ file }) => file))].map((file) => [file, see(file)]));
    // What befalls a watched folder is also told under its own name, as if that were a child's.
    const isEcho = ({ folder, file }: Notice): boolean =>
      path.basename(file) === path.basename(folder) && !this.#known.has(file) && !present.get(file);
    const notices = all.filter((notice) => !isEcho(notice));
    const lastRename = new Map(notices.flatMap(({ file, isRename }, i) => (isRename ? [[file, i]] : [])));
    const found: Happening[] = [];
    let left: { at: number; happening: Happening; seen?: Seen } | undefined;
    for (const [i, { folder: watched, file, isRename }] of notices.entries()) {
      const [before, now] = [this.#known.get(file), present.get(file)];
      const about = { watched, file, isFolder: (before ?? now)?.isFolder };
      const isSameFolder = before?.isFolder && before.identity === now?.identity;
      if (!isRename || isSameFolder) {
        found.push({ ...about, what: isSameFolder ? "attrib" : changeBetween(before, now) });
      } else if (this.#known.has(file) && !(now && lastRename.get(file) === i)) {
        left = { at: i, happening: { ...about, what: "delete" }, seen: before };
        found.push(left.happening);
        this.#known.delete(file);
        if (before?.isFolder) this.#forgetBelow(file);
      } else {
        // A move is told as its two halves, one straight after the other.
        const half = left?.at === i - 1 && left.happening.file !== file ? left : undefined;
        const isMove = half && (half.seen ? half.seen.identity === now?.identity : now !== undefined);
        if (isMove) found.splice(-1, 1, { ...half.happening, what: "moved_from" });
        found.push({
          ...about,
          isFolder: now?.isFolder,
          what: isMove || this.#known.has(file) ? "moved_to" : "create",
        });
        this.#known.set(file, undefined);
        if (now?.isFolder && this.reach.auto_add) found.push(...this.#watch(file, now, true));
      }
    }
    for (const [file, now] of present) {
      if (now) this.#known.set(file, now);
      else this.#known.delete(file);
    }
    return found;
  }
}
