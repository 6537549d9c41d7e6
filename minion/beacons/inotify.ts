import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { UserError } from "../../shared/errors.ts";
import { anyValue, dict, flag, listOf, oneOf, optional } from "../../shared/functions/args.ts";
import { bind } from "../../shared/functions/bind.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { compileRegex } from "../../shared/values/regex.ts";
import { str } from "../../shared/values/repr.ts";
import { isDict, truthy, type Value } from "../../shared/values/value.ts";
import { defineBeacon } from "./beacon.ts";
import { mergedItems } from "./settings.ts";
import { type Happening, WatchedTree } from "./watched-tree.ts";

const SEEN = "attrib close_write create delete delete_self ignored modify moved_from moved_to".split(" ");
/** Node asks the kernel for none of these. */
const UNSEEN = "access close_nowrite open move_self unmount excl_unlink oneshot onlydir".split(" ");
/** The kernel tells these whatever the mask is. */
const ALWAYS = ["ignored", "q_overflow"];

const WATCH = {
  mask: optional(listOf(oneOf([...SEEN, ...UNSEEN])), ["create", "delete", "modify"]),
  recurse: optional(flag("Watch the folders below it too."), false),
  auto_add: optional(flag("Watch folders that are made later."), false),
  exclude: optional(listOf(anyValue(), "Prefixes, globs, and `PATTERN: {regex: True}`."), []),
};

function excluder(written: Value): (file: string) => boolean {
  const [key, settings] = isDict(written) ? ([...written][0] ?? []) : [written];
  const pattern = str(key ?? null);
  const regex = isDict(settings) && truthy(settings.get("regex")) ? compileRegex(pattern) : undefined;
  if (regex) return (file) => Boolean(regex.search(file));
  return (file) => (pattern.includes("*") ? fnmatch(file, pattern) : file.startsWith(pattern));
}

class Watched {
  readonly tree: WatchedTree;
  readonly unseen: string[];
  readonly #mask: string[];
  /** The files that the last look found written to. */
  #written = new Map<string, Happening>();

  constructor(
    readonly root: string,
    written: Value,
  ) {
    const { mask, exclude, ...reach } = bind(root, { args: WATCH }, [], mergedItems(written));
    if (!path.isAbsolute(root)) throw new UserError(`'${root}' is not an absolute path.`);
    [this.#mask, this.unseen] = [[...mask, ...ALWAYS], mask.filter((word) => UNSEEN.includes(word))];
    if (this.unseen.length === mask.length)
      throw new UserError(`The mask of ${root} has nothing that can be watched. These can: ${SEEN.join(", ")}.`);
    const excluders = exclude.map(excluder);
    this.tree = new WatchedTree(path.resolve(root), {
      ...reach,
      excludes: (file) => excluders.some((one) => one(file)),
    });
  }

  /** A file counts as closed once a look finds it no longer written to. */
  collect(): Happening[] {
    const found = this.tree.collect();
    const writes = found.filter(({ what, isFolder }) => !isFolder && (what === "modify" || what === "create"));
    const written = new Map(writes.map((one) => [one.file, { ...one, what: "close_write" }]));
    const closed = [...this.#written.values()].filter(({ file }) => !written.has(file));
    this.#written = written;
    return [...closed, ...found].filter(({ what }) => this.#mask.includes(what));
  }

  forgetWrites(): void {
    this.#written.clear();
  }
}

export const inotify = defineBeacon(
  { files: dict(), coalesce: optional(flag(), false) },
  ({ files, coalesce }, name) => {
    const all = [...files].map(([root, written]) => new Watched(str(root), written));
    const toWarnOf = all.filter(({ unseen }) => unseen.length);
    return {
      async look({ log }) {
        for (const { root, unseen } of toWarnOf.splice(0))
          log.warning(
            `The beacon '${name}' cannot watch ${root} for ${unseen.join(", ")}. The rest of its mask counts.`,
          );
        // What the kernel has queued is read within two turns.
        await nextTurn();
        await nextTurn();
        const events = all
          .flatMap((one) => one.collect())
          .map(({ watched, file, what, isFolder }) => ({
            tag: watched,
            path: file,
            change: `IN_${what.toUpperCase()}${isFolder && what !== "ignored" ? "|IN_ISDIR" : ""}`,
          }));
        return coalesce
          ? [...new Map(events.map((event) => [`${event.change} ${event.path}`, event])).values()]
          : events;
      },
      forget() {
        for (const one of all) one.forgetWrites();
      },
      close() {
        for (const { tree } of all) tree.close();
      },
    };
  },
);
