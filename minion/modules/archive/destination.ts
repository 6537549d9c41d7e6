// How a folder stands to an archive: what it lacks, what is in the way, and who owns what came out.
import type fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { outermost } from "../file/clean.ts";
import { statOf, walk } from "../file/paths.ts";
import { driftFrom, isEmpty, type Permissions } from "../file/permissions.ts";
import { type Member, outermostOf, stepsOf } from "./members.ts";

const kindOf = (stats: fs.Stats): Member["kind"] =>
  stats.isDirectory() ? "dir" : stats.isSymbolicLink() ? "link" : "file";

/** `misfits` are the paths of another type than their members, as Salt lists them. */
export function compare(members: readonly Member[], folder: string): { lacksAny: boolean; misfits: string[] } {
  const misfits = new Map<string, string>();
  let lacksAny = false;
  // Of two members with one name, the later one stays.
  for (const [file, { name, kind }] of new Map(members.map((member) => [path.resolve(folder, member.name), member]))) {
    const stats = statOf(file, !stepsOf(name).length);
    if (!stats) lacksAny = true;
    else if (kindOf(stats) !== kind) misfits.set(file, path.join(folder, name));
  }
  return { lacksAny, misfits: outermost([...misfits.keys()]).flatMap((file) => misfits.get(file) ?? []) };
}

export const standingTops = (members: readonly Member[], folder: string): string[] =>
  outermostOf(members)
    .map((name) => path.join(folder, name))
    .filter((file) => statOf(path.resolve(file), false));

/** The paths that have another owner or group. With `insist`, it is an error that `root` is not there. */
export function strayOwners(
  members: readonly Member[],
  folder: string,
  wanted: Permissions & { enforce_ownership_on?: string },
  insist = false,
): string[] {
  const { user, group, enforce_ownership_on: root } = wanted;
  if (!user && !group) return [];
  if (insist && root && !statOf(root, false))
    throw new UserError(`enforce_ownership_on names ${root}, which is not there.`);
  const holdsItself = members.some(({ name }) => !stepsOf(name).length);
  const roots = root
    ? [root]
    : holdsItself
      ? [folder]
      : standingTops(members, folder).map((file) => path.resolve(file));
  const all = roots.flatMap((top) => [
    top,
    ...(statOf(top, top === folder)?.isDirectory() ? Array.from(walk(top), ({ file }) => file) : []),
  ]);
  const driftOf = driftFrom({ user, group });
  return all.filter((file) => {
    const stats = statOf(file, false);
    return stats && !isEmpty(driftOf(stats));
  });
}
