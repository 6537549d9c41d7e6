import fs from "node:fs";
import path from "node:path";
import { fnmatch, isGlob } from "../values/fnmatch.ts";

const isFolder = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isDirectory();

/** The paths that a glob names, sorted. A star does not match a leading dot; a part with no star is taken on trust. */
export function expandGlob(pattern: string): string[] {
  if (!isGlob(pattern)) return [pattern];
  const last = path.basename(pattern);
  return expandGlob(path.dirname(pattern)).flatMap((parent) => {
    if (!isGlob(last)) return [path.join(parent, last)];
    const names = isFolder(parent) ? fs.readdirSync(parent).sort() : [];
    const isMatch = (name: string): boolean => fnmatch(name, last) && (last.startsWith(".") || !name.startsWith("."));
    return names.filter(isMatch).map((name) => path.join(parent, name));
  });
}
