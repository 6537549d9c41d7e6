// The kernel's counters, as /proc gives them.
import { rowsOf } from "../../../shared/functions/tool.ts";
import { float, int, type Value } from "../../../shared/values/value.ts";
import { textOf } from "../../grains/system.ts";

/** The unit of the times in /proc, which is the same on every Linux. */
export const TICKS_PER_SECOND = 100;

/** The words of each line of a file below /proc. One that is not there has none. */
export const procRows = (name: string): string[][] => rowsOf(textOf(`/proc/${name}`));

/** A number if the word is one. */
export function counter(word = ""): Value {
  if (/^-?\d+$/.test(word)) return int(BigInt(word));
  return /^\d+\.\d+$/.test(word) ? float(Number(word)) : word;
}

/** A file of `name: value` lines. Of a name that repeats, the last value counts. */
export function procFields(name: string): Map<string, string> {
  const lines = textOf(`/proc/${name}`).matchAll(/^([^:\n]+):(.*)$/gm);
  return new Map([...lines].map(([, key = "", value = ""]) => [key.trim(), value.trim()]));
}

/** Reads the sizes in such a file, in bytes. */
export const bytesIn =
  (fields: ReadonlyMap<string, string>) =>
  (name: string): number =>
    Number.parseInt(fields.get(name) ?? "0", 10) * 1024;

export const bootTime = (): number => Number(procRows("stat").find(([name]) => name === "btime")?.[1]);

/** Each interface's sixteen counters. */
export const interfaceCounters = (): Map<string, string[]> =>
  new Map([...procFields("net/dev")].map(([name, counters]) => [name, counters.split(/\s+/)]));
