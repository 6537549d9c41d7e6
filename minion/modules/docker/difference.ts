// Compares what the engine reports with what is wanted. The engine has many ways to say "nothing", and reorders lists.
import type { Plain } from "../../../shared/values/value.ts";
import type { Fields } from "./engine.ts";

export type Differences = Record<string, { old: Plain; new: Plain }>;

/** Lists in which order counts. */
const ORDERED = new Set(["Cmd", "Entrypoint", "Dns", "DnsSearch"]);

/** Spellings that the engine may report in place of those it was given. */
const RESPELL: Record<string, (item: string) => string> = {
  Binds: (bind) => bind.replace(/:rw$/, ""),
  CapAdd: (name) => name.toUpperCase().replace(/^CAP_/, ""),
  CapDrop: (name) => name.toUpperCase().replace(/^CAP_/, ""),
  Links: (link) => link.replace(/^\/(.*):\/.*\//, "$1:"),
  NetworkMode: (mode) => (mode === "default" ? "bridge" : mode),
};

function canonical(value: Plain | undefined, key: string): string {
  if (typeof value === "string") return JSON.stringify(RESPELL[key]?.(value) ?? value);
  if (typeof value !== "object" || value === null) return String(value);
  if (!Array.isArray(value)) {
    return `{${Object.entries(value)
      .map(([name, one]) => `${JSON.stringify(name)}:${canonical(one, "")}`)
      .sort()}}`;
  }
  const items = value.map((item) => canonical(item, key));
  return `[${ORDERED.has(key) ? items : [...new Set(items)].sort()}]`;
}

const isNothing = (value: Plain | undefined): boolean =>
  !value || (typeof value === "object" && !Object.keys(value).length);

/** Looks only at the fields that `wanted` has. */
export function differences(found: Fields, wanted: Fields): Differences {
  const differing = Object.entries(wanted).filter(
    ([key, value]) =>
      !(isNothing(value) && isNothing(found[key])) && canonical(value, key) !== canonical(found[key], key),
  );
  return Object.fromEntries(differing.map(([key, value]) => [key, { old: found[key] ?? null, new: value ?? null }]));
}

export const isEmpty = (fields: object): boolean => Object.keys(fields).length === 0;

export const withoutUndefined = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
