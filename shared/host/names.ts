// Host names. /etc/hosts is read first, and the resolver is given only a moment, so that no start waits for DNS.
import os from "node:os";
import { readIfThere } from "./atomic.ts";

const RESOLVER_LIMIT_MS = 500;

export interface HostEntry {
  readonly address: string;
  readonly names: readonly string[];
}

/** The words of each line of a system file, without comments. */
export const wordsByLine = (text: string): string[][] =>
  text
    .split("\n")
    .map((line) => line.replace(/#.*/, "").split(/\s+/).filter(Boolean))
    .filter((words) => words.length > 0);

const entriesIn = (text: string): HostEntry[] =>
  wordsByLine(text).map(([address = "", ...names]) => ({ address, names }));

export const hostsFile = (): HostEntry[] => entriesIn(readIfThere("/etc/hosts")?.toString() ?? "");

/** What the system's resolver says in time: `ahosts` for names, `hosts` for addresses. */
export function askResolver(database: "hosts" | "ahosts", keys: readonly string[]): HostEntry[] {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const limit = { timeout: RESOLVER_LIMIT_MS, killSignal: "SIGKILL" } as const;
  const { stdout } = spawnSync("getent", [database, "--", ...keys], { ...limit, encoding: "utf8" });
  return entriesIn((stdout ?? "").replace(/ (STREAM|DGRAM|RAW)\b/g, ""));
}

const hasSearchDomain = (): boolean => /^(search|domain)\s+\w/m.test(readIfThere("/etc/resolv.conf")?.toString() ?? "");

export function fullHostName(resolve: typeof askResolver = askResolver): string {
  const name = os.hostname();
  if (name.includes(".")) return name;
  const listed = hostsFile().filter(({ names }) => names.includes(name));
  const entries = listed.length || !hasSearchDomain() ? listed : resolve("ahosts", [name]);
  const isFull = (one: string): boolean => one.includes(".") && !one.startsWith("localhost");
  return entries.flatMap(({ names }) => names).find(isFull) ?? name;
}
