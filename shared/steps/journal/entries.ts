// The stored form of a journal: one entry for each step, found by its path.
import { createHash } from "node:crypto";

export interface Entry {
  readonly path: string;
  readonly status: "started" | "returned" | "threw";
  /** The encoded outcome, or error message. */
  readonly outcome?: Uint8Array;
  readonly again: boolean | "whole";
  readonly lasting: boolean;
  readonly prepares?: readonly string[];
}

/** The path of a key below another. Keys that are long or hold odd characters, such as tags, go in as a digest. */
export function pathOf(parent: string, key: string): string {
  const plain = /^[\w .-]{1,32}$/.test(key);
  return `${parent}/${plain ? key : `~${createHash("sha256").update(key).digest("base64url").slice(0, 16)}`}`;
}

/** The paths above one, the nearest first. */
export function ancestors(path: string): string[] {
  const found: string[] = [];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) found.push(path.slice(0, end));
  return found;
}

export const isWithin = (path: string, scope: string): boolean => path === scope || path.startsWith(`${scope}/`);

/** The paths that `resume` forgets, so that their steps are done again. */
export function forgottenOnResume(entries: readonly Entry[]): Set<string> {
  const known = new Set(entries.map(({ path }) => path));
  const forgotten = forgottenBy(entries, known);
  const isToDo = (path: string): boolean => !known.has(path) || forgotten.has(path);
  const stale = new Set(entries.filter(({ again, prepares }) => again !== "whole" && prepares?.some(isToDo)));
  if (!stale.size) return forgotten;
  // A preparation may have one of its own.
  return forgottenOnResume(entries.map((entry) => (stale.has(entry) ? { ...entry, again: "whole" } : entry)));
}

function forgottenBy(entries: readonly Entry[], known: ReadonlySet<string>): Set<string> {
  const forgotten = new Set<string>();
  const wholly = new Set<string>();
  for (const entry of [...entries].sort((a, b) => a.path.length - b.path.length)) {
    const around = ancestors(entry.path).find((path) => known.has(path));
    if (around !== undefined && !forgotten.has(around)) continue;
    const stands = entry.status === "returned" && !entry.again && (entry.lasting || around === undefined);
    if (entry.again === "whole" || wholly.has(around ?? "")) wholly.add(entry.path);
    if (!stands || wholly.has(entry.path)) forgotten.add(entry.path);
  }
  return forgotten;
}
