// For the system's line-based files: hosts, aliases, fstab, authorized_keys, sysctl.conf.
import { change, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { equal } from "../../../shared/values/value.ts";
import { ensureParent, ownerIds, type Permissions } from "./permissions.ts";
import { joinLines, splitLines, TextFile } from "./text-file.ts";

/** How a file is made if it is not there. One that is there keeps its owner, mode, line endings and encoding. */
export interface NewFile extends Permissions {
  /** Make its missing folders, with these permissions. */
  readonly folders?: Permissions;
}

/** Without their endings. A file that is not there has none. */
export const readLines = (file: string): string[] => splitLines(new TextFile(file).text);

/** Replaces the file in one step unless it has these lines already, and gives whether it did. */
export function writeLines(file: string, lines: readonly string[], ifNew: NewFile = {}): boolean {
  const old = new TextFile(file);
  if (equal(splitLines(old.text), lines)) return false;
  ensureParent(file, ifNew.folders !== undefined, ifNew.folders);
  old.write(joinLines(lines), old.exists ? {} : { mode: ifNew.mode, ...ownerIds(ifNew) });
  return true;
}

/** Plans giving a file these lines. `subject`, such as "The alias root", starts each comment. */
export function planLines(
  file: string,
  lines: readonly string[],
  subject: string,
  changes: Report["changes"],
  ifNew?: NewFile,
): Plan {
  if (equal(readLines(file), lines)) return unchanged(`${subject} is as wanted in ${file}`);
  const apply = (): Report => {
    writeLines(file, lines, ifNew);
    return { comment: `${subject} was changed in ${file}` };
  };
  return change(changes, apply, `${subject} would be changed in ${file}`);
}
