import fs from "node:fs";
import path from "node:path";
import type { Context } from "../../../shared/functions/context.ts";
import { isFolder, walk } from "../file/paths.ts";
import { managerOf } from "./system.ts";

export type Download = { path: string; size: number; creation_date_time_t: number; creation_date_time: string };

/** The package files in the manager's cache, by name and version. With `names`, the others may be left out. */
export async function downloads(context: Context, names = [""]): Promise<Map<string, Map<string, Download>>> {
  const manager = managerOf(context);
  const starts = names.map((name) => name.split(/[.:]/)[0] ?? "");
  const isWanted = (file: string): boolean =>
    file.endsWith(manager.extension) && starts.some((start) => path.basename(file).startsWith(start));
  const found = new Map<string, Map<string, Download>>();
  for (const { file } of manager.caches.filter(isFolder).flatMap((folder) => [...walk(folder)])) {
    if (!isWanted(file) || file.includes("/partial/")) continue;
    const { name, version } = await manager.describe(file, context);
    const { size, ctime } = fs.statSync(file);
    const times = {
      creation_date_time_t: Math.floor(ctime.getTime() / 1000),
      creation_date_time: ctime.toISOString().slice(0, 19),
    };
    found.set(name, (found.get(name) ?? new Map()).set(version, { path: file, size, ...times }));
  }
  return found;
}
