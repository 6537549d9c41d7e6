// What the states and functions that edit a text share: backups, diffs, and a file that is not there.
import { UserError } from "../../../../shared/errors.ts";
import { flag, kind, optional, readAs, text } from "../../../../shared/functions/args.ts";
import { change, type Plan, type Report, unchanged } from "../../../../shared/functions/state.ts";
import { TextFile } from "../text-file.ts";

const suffix = kind("an ending such as .bak, or False", (value) => {
  if (value === null || typeof value === "boolean") return value ? ".bak" : "";
  return readAs(text(), value);
});

export const backup = optional(
  { ...suffix("Keep the old file under its name with this ending. False keeps none."), takesNone: true },
  ".bak",
);
export const show_changes = optional(flag("Show a diff. Turn it off for secrets."), true);
export const dry_run = optional(flag("Only say what would change."), false);
export const ignore_if_missing = optional(flag("Do nothing if the file is not there."), false);

export interface Saving {
  readonly backup?: string;
  readonly show_changes?: boolean;
  readonly dry_run?: boolean;
}

export function present(file: TextFile | string): TextFile {
  const opened = typeof file === "string" ? new TextFile(file) : file;
  if (!opened.exists) throw new UserError(`${opened.path} is not there.`);
  return opened;
}

/** Writes an edited text if it differs. Gives the diff, or with `show_changes` off, whether there is one. */
export function save(
  file: TextFile,
  edited: string,
  { backup, show_changes = true, dry_run }: Saving,
): string | boolean {
  const diff = file.diff(edited);
  if (diff && !dry_run) {
    if (backup && file.exists) file.backUp(backup);
    file.write(edited);
  }
  return show_changes ? diff : diff !== "";
}

/** The dry run and the apply both report the diff, unless `shown` gives others. */
export function planEdit(
  file: TextFile,
  edited: string,
  saving: Saving,
  shown: { predicted?: Report["changes"]; applied?: Report["changes"] } = {},
): Plan {
  const diff = save(file, edited, { ...saving, dry_run: true });
  if (!diff) return unchanged(`File ${file.path} is in the correct state`);
  const apply = (): Report => {
    if (saving.backup) file.backUp(saving.backup);
    file.write(edited);
    return { changes: shown.applied ?? { diff }, comment: `File ${file.path} edited` };
  };
  return change(shown.predicted ?? { diff }, apply, `File ${file.path} would be edited`);
}
