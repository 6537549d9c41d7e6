// Where an installed minion's executable lives.
import fs from "node:fs";
import path from "node:path";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { isSingleFile, ownExecutable } from "../../shared/host/executable.ts";

/** Not in lib/saltern, where a master keeps the minion that it hands out. */
const INSTALLED = "/usr/local/lib/saltern-minion/minion";
const LINK = "/usr/local/bin/minion";
const PACKAGED = "/usr/bin/minion";

export const isPackaged = (): boolean => isSingleFile() && ownExecutable() === PACKAGED;

const entryAt = (file: string): fs.Stats | undefined => fs.lstatSync(file, { throwIfNoEntry: false });

/** Copies a single file into place, and gives the words that start it. One of a package or of npm stays where it is. */
export function placeProgram(): { command: string[]; hasChanged: boolean } {
  const own = ownExecutable();
  if (!isSingleFile()) return { command: [process.execPath, own], hasChanged: false };
  if (isPackaged()) return { command: [own], hasChanged: false };
  const hasChanged = own !== INSTALLED && !readIfThere(INSTALLED)?.equals(fs.readFileSync(own));
  if (hasChanged) replaceFile(INSTALLED, { copyOf: own }, { mode: 0o755, sync: true, makeFolders: true });
  if (!entryAt(LINK)) {
    fs.mkdirSync(path.dirname(LINK), { recursive: true });
    fs.symlinkSync(INSTALLED, LINK);
  }
  return { command: [INSTALLED], hasChanged };
}

/** What `placeProgram` has made. */
export function placedFiles(): string[] {
  const isOurLink = entryAt(LINK)?.isSymbolicLink() && fs.readlinkSync(LINK) === INSTALLED;
  return [...(isOurLink ? [LINK] : []), path.dirname(INSTALLED)];
}
