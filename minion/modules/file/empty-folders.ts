import fs from "node:fs";
import path from "node:path";
import { type Bound, flag, number, optional } from "../../../shared/functions/args.ts";

const DAY_MS = 86_400_000;

export const pruneArguments = {
  recurse: optional(flag("First remove the empty folders below it."), false),
  older_than: optional(number("Only folders that last changed more than this many days ago."), 0),
};

/** The folders that can go, the deepest first, and those that cannot, each with the reason. It only reads. */
export function emptyFolders(
  top: string,
  { recurse, older_than }: Bound<typeof pruneArguments>,
): { deleted: string[]; errors: [string, string][] } {
  const [deleted, errors]: [string[], [string, string][]] = [[], []];
  function canGo(folder: string): boolean {
    const staying = fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !(recurse && entry.isDirectory() && canGo(path.join(folder, entry.name))));
    if (older_than && fs.statSync(folder).mtimeMs > Date.now() - older_than * DAY_MS) return false;
    if (staying.length) errors.push([folder, "Directory not empty"]);
    else deleted.push(folder);
    return !staying.length;
  }
  canGo(top);
  return { deleted, errors };
}
