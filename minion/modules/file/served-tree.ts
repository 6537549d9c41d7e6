// Which parts of a salt:// folder `file.recurse` manages.
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { parseSaltUrl } from "../../../shared/files/url.ts";
import { type Bound, flag, integer, listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { absolutePath, matchesAny } from "./paths.ts";

export const treeArguments = {
  name: absolutePath("The folder."),
  source: listOf(text(), "A salt:// folder. Of a list, the first that is there is used."),
  include_pat: optional(listOf(text(), "Copy only what matches: globs, or regular expressions after `E@`."), []),
  exclude_pat: optional(listOf(text(), "Neither copy nor clean what matches."), []),
  maxdepth: optional(integer("Go no more than this many folders down.")),
  include_empty: optional(flag("Copy empty folders too."), false),
  keep_symlinks: optional(flag("Copy links as links."), false),
};

export interface ServedTree {
  /** Each by its path on this machine: a file with its salt:// name, a link with its target. */
  readonly files: Map<string, string>;
  readonly links: Map<string, string>;
  /** Parents first, from the folder itself. */
  readonly folders: string[];
}

export async function servedTree(args: Bound<typeof treeArguments>, context: Context): Promise<ServedTree> {
  for (const source of args.source) {
    const url = parseSaltUrl(source);
    if (!url) throw new UserError(`The source must be a salt:// folder, not '${source}'.`);
    const [root, saltenv] = [url.path.replace(/\/+$/, ""), url.saltenv ?? context.saltenv];
    const listing = await context.files.list(saltenv, root);
    if (!listing.files.length && !listing.directories.length && !listing.symlinks.size) continue;

    const linked = args.keep_symlinks ? [...listing.symlinks.keys()] : [];
    const placeOf = (served: string): string[] => {
      const inside = path.posix.relative(`/${root}`, `/${served}`);
      const steps = inside.split("/");
      const inReach = inside !== "" && steps[0] !== ".." && steps.length - 1 <= (args.maxdepth ?? steps.length);
      const chosen =
        (!args.include_pat.length || matchesAny(inside, args.include_pat)) && !matchesAny(inside, args.exclude_pat);
      return inReach && chosen && !linked.some((link) => served.startsWith(`${link}/`))
        ? [path.join(args.name, inside)]
        : [];
    };
    const unlinked = (names: readonly string[]): string[] => names.filter((name) => !linked.includes(name));
    const suffix = url.saltenv ? `?saltenv=${saltenv}` : "";
    const files = new Map(
      unlinked(listing.files).flatMap((one) => placeOf(one).map((file) => [file, `salt://${one}${suffix}`] as const)),
    );
    const links = new Map(
      linked.flatMap((one) => placeOf(one).map((file) => [file, listing.symlinks.get(one) ?? ""] as const)),
    );
    const folders = new Set([args.name, ...(args.include_empty ? unlinked(listing.directories).flatMap(placeOf) : [])]);
    for (const place of [...files.keys(), ...links.keys(), ...folders]) {
      for (let up = path.dirname(place); up.length > args.name.length; up = path.dirname(up)) folders.add(up);
    }
    return { files, links, folders: [...folders].sort() };
  }
  throw new UserError(`The folder was not found in the environment '${context.saltenv}': ${args.source.join(", ")}`);
}
