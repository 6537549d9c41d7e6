// The copies that `backup: minion` keeps: in a tree like the machine's own, each named NAME@MICROSECONDS.
import fs from "node:fs";
import path from "node:path";
import { ownFolder } from "../../../shared/config/config.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { isFolder } from "./paths.ts";

const placeOf = (file: string, { config }: Context): string =>
  path.join(ownFolder(config, "data"), "file-backups", path.resolve(file));

export function backUp(file: string, context: Context): void {
  const { mode, uid, gid } = fs.statSync(file);
  const copy = `${placeOf(file, context)}@${Math.round((performance.timeOrigin + performance.now()) * 1000)}`;
  fs.mkdirSync(path.dirname(copy), { recursive: true, mode: 0o700 });
  replaceFile(copy, { copyOf: file }, { mode: mode & 0o7777, uid, gid });
}

/** The newest first. */
export function backupsOf(file: string, context: Context): { copy: string; time: Date }[] {
  const { dir, base } = path.parse(placeOf(file, context));
  const stamps = (isFolder(dir) ? fs.readdirSync(dir) : []).flatMap((name) => {
    const [, original, stamp] = /^(.*)@(\d+)$/s.exec(name) ?? [];
    return original === base ? Number(stamp) : [];
  });
  return stamps
    .sort((a, b) => b - a)
    .map((stamp) => ({ copy: path.join(dir, `${base}@${stamp}`), time: new Date(stamp / 1000) }));
}
