import { readIfThere } from "./atomic.ts";

/** How many files and connections this process may have open. Infinite where the system does not say. */
export function openFilesLimit(): number {
  const [, soft] = /^Max open files\s+(\d+)/m.exec(readIfThere("/proc/self/limits")?.toString() ?? "") ?? [];
  return soft ? Number(soft) : Number.POSITIVE_INFINITY;
}
