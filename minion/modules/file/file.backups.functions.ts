import fs from "node:fs";
import { integer, optional } from "../../../shared/functions/args.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { backUp, backupsOf } from "./backups.ts";
import { absolutePath, statOf } from "./paths.ts";

const path = absolutePath("The managed file.");
const backup_id = integer("Its number in `file.list_backups`.");
const noSuch = (file: string, id: number) => withStatus({ result: false, comment: `${file} has no backup ${id}` }, 1);

export const list_backups = defineFunction({
  summary: "The copies that `backup: minion` kept of a file, the newest first.",
  effect: "reads",
  args: { path, limit: optional(integer("At most this many.")) },
  run: (args, context) =>
    new Map(
      backupsOf(args.path, context)
        .slice(0, args.limit)
        .map(({ copy, time }, i) => [
          i,
          { "Backup Time": time.toISOString(), Size: fs.statSync(copy).size, Location: copy },
        ]),
    ),
});

export const restore_backup = defineFunction({
  summary: "Put a backup in place of a file, after keeping a copy of that.",
  args: { path, backup_id },
  run(args, context) {
    const backup = backupsOf(args.path, context)[args.backup_id];
    if (!backup) return noSuch(args.path, args.backup_id);
    const { mode, uid, gid } = fs.statSync(backup.copy);
    if (statOf(args.path)) backUp(args.path, context);
    replaceFile(args.path, { copyOf: backup.copy }, { mode: mode & 0o7777, uid, gid });
    return { result: true, comment: `Restored ${args.path} from ${backup.copy}` };
  },
});

export const delete_backup = defineFunction({
  summary: "Remove one backup of a file.",
  args: { path, backup_id },
  run(args, context) {
    const backup = backupsOf(args.path, context)[args.backup_id];
    if (!backup) return noSuch(args.path, args.backup_id);
    fs.rmSync(backup.copy);
    return { result: true, comment: `Removed ${backup.copy}` };
  },
});

export { delete_backup as remove_backup, list_backups as list_backup };
