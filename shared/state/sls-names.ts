// SLS names, and the files that they stand for.
import type { FileClient } from "../files/client.ts";
import { fnmatch, isGlob } from "../values/fnmatch.ts";

/** The path of `a.b`: `a/b.sls`, or else `a/b/init.sls`. */
export async function findSls(files: FileClient, name: string, saltenv: string): Promise<string | undefined> {
  const stem = name.replaceAll(".", "/");
  for (const path of [`${stem}.sls`, `${stem}/init.sls`]) if (await files.stat(path, saltenv)) return path;
  return undefined;
}

/** Every SLS name of an environment, sorted. */
export async function listSls(files: FileClient, saltenv: string): Promise<string[]> {
  const paths = (await files.list(saltenv)).files.filter((path) => path.endsWith(".sls"));
  return [...new Set(paths.map((path) => path.replace(/(\/init)?\.sls$/, "").replaceAll("/", ".")))].sort();
}

/** The names that a glob matches. Any other name, and a glob that matches none, stands for itself. */
export async function expandSls(files: FileClient, pattern: string, saltenv: string): Promise<string[]> {
  const found = isGlob(pattern) ? (await listSls(files, saltenv)).filter((name) => fnmatch(name, pattern)) : [];
  return found.length ? found : [pattern];
}

/** The full name of an include such as `.b` or `..c` in the SLS `from`, or undefined if it climbs above the root. */
export function absoluteSls(name: string, from: { readonly sls: string; readonly path: string }): string | undefined {
  const levels = name.search(/[^.]|$/);
  if (levels === 0) return name;
  const parts = from.sls.split(".");
  if (from.path.endsWith("/init.sls")) parts.push("init");
  return levels > parts.length ? undefined : [...parts.slice(0, -levels), name.slice(levels)].join(".");
}
