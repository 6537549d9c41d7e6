import fs from "node:fs";

/** A synced file as its author knows it, for messages. */
export const shownPath = (file: string): string => file.replace(/^.*\/extmods\/(?=_)/, "salt://");

/** Changes when the file does. */
export function stamp(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return `${file} ${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}
