import { spawnSync } from "node:child_process";

/** For `test.runIf`: a missing service skips loudly, and is a failure when CI is set. */
export function needs(what: string, isThere: boolean): boolean {
  if (isThere) return true;
  if (process.env.CI) throw new Error(`These tests need ${what}, which this machine lacks.`);
  console.warn(`SKIPPED: these tests need ${what}, which this machine lacks.`);
  return false;
}

export const needsProgram = (...names: string[]) =>
  names.every((name) => needs(`the program ${name}`, spawnSync("sh", ["-c", 'command -v "$0"', name]).status === 0));

export const needsRoot = () => needs("root", process.getuid?.() === 0);

export const needsNamespaces = () =>
  needsRoot() && needs("mount and network namespaces", spawnSync("unshare", ["-mn", "true"]).status === 0);
