// Reads and edits fstab. Lines that are not the entry at hand stay as they are.

import { type Arg, kind, listOf, oneOf, optional, readAs, text } from "../../../shared/functions/args.ts";
import type { Stage } from "../../../shared/functions/stages.ts";
import { wordsOf } from "../../../shared/functions/tool.ts";
import { readLines, writeLines } from "../file/lines.ts";
import { absolutePath, existing } from "../file/paths.ts";
import { escapeField, unescapeField } from "./active.ts";

const FIELDS = ["device", "name", "fstype", "opts", "dump", "pass_num"] as const;

type Field = (typeof FIELDS)[number];
export type Entry = Readonly<Record<Field, string>>;

/** Many of their mounts share one device, so an entry of theirs is known by its mount point. */
const KNOWN_BY_NAME = wordsOf(
  "none tmpfs sysfs proc fusectl debugfs securityfs devtmpfs cgroup nfs nfs4 glusterfs btrfs",
);

export const config = optional(absolutePath("The fstab file."), "/etc/fstab");

export const match_on = optional(
  listOf(oneOf(["auto", ...FIELDS]), "The fields by which an entry is known. `auto` is the device or the mount point."),
  ["auto"],
);

export const mountOptions = (doc = "The mount options."): Arg<string[]> =>
  kind("a list, or text with commas", (value) =>
    // A quoted value, such as an SELinux context, may hold commas.
    readAs(listOf(text()), value)?.flatMap((one) =>
      (one.match(/(?:[^,"]|"[^"]*"?)+/g) ?? []).flatMap((word) => word.trim() || []),
    ),
  )(doc);

export const withoutLastSlash = (folder: string): string => folder.replace(/(?<=.)\/+$/, "");

export function entryFrom(fields: {
  device: string;
  name: string;
  fstype: string;
  opts: readonly string[];
  dump: number;
  pass_num: number;
}): Entry {
  const { device, name, fstype, opts, dump, pass_num } = fields;
  return {
    device,
    name: withoutLastSlash(name),
    fstype,
    opts: opts.join() || "defaults",
    dump: `${dump}`,
    pass_num: `${pass_num}`,
  };
}

export function parseEntry(line: string): Entry | undefined {
  const [device = "#", name = "", fstype, opts = "defaults", dump = "0", pass_num = "0"] = wordsOf(
    line.replace(/\s#.*/, ""),
  );
  return device.startsWith("#") || !fstype ? undefined : { device, name, fstype, opts, dump, pass_num };
}

export const readEntries = (file: string): Entry[] => readLines(file).flatMap((line) => parseEntry(line) ?? []);

function comparable(field: Field, value: string): string {
  const plain = unescapeField(escapeField(value));
  if (field === "opts") return plain.split(",").sort().join();
  return field === "name" ? withoutLastSlash(plain) : plain;
}

/** Whether an entry has all the fields that are given. */
export const agrees = (entry: Entry | undefined, wanted: Partial<Entry>, fields: readonly Field[] = FIELDS): boolean =>
  entry !== undefined &&
  fields.every(
    (field) => wanted[field] === undefined || comparable(field, entry[field]) === comparable(field, wanted[field]),
  );

export interface Edit {
  readonly outcome: "present" | "new" | "change" | "removed";
  write(): void;
}

function edit(file: string, outcome: Edit["outcome"], lines: readonly string[]): Edit {
  const write = (): void => {
    existing(file);
    writeLines(file, lines);
  };
  return { outcome, write };
}

/** With `keep`, an entry that is there is left as it is. */
export function putEntry(file: string, entry: Entry, matchOn: readonly (Field | "auto")[], keep = false): Edit {
  const usual = KNOWN_BY_NAME.includes(entry.fstype) || /(^|,)r?bind(,|$)/.test(entry.opts) ? "name" : "device";
  const keys = matchOn.map((field) => (field === "auto" ? usual : field));
  const lines = readLines(file);
  const entries = lines.map(parseEntry);
  const lastMatch = (fields: readonly Field[]): number => entries.findLastIndex((one) => agrees(one, entry, fields));
  const exact = lastMatch([...keys, "name", "device"]);
  const place = exact < 0 ? lastMatch(keys) : exact;
  const [device, name, fstype, opts, dump, pass] = FIELDS.map((field) => escapeField(entry[field]));
  const line = `${device}\t\t${name}\t${fstype}\t${opts}\t${dump} ${pass}`;
  if (place < 0) return edit(file, "new", [...lines, line]);
  return keep || agrees(entries[place], entry)
    ? edit(file, "present", lines)
    : edit(file, "change", lines.with(place, line));
}

/** Undefined if there is no such entry. */
export function dropEntry(file: string, wanted: Partial<Entry>): Edit | undefined {
  const lines = readLines(file);
  const kept = lines.filter((line) => !agrees(parseEntry(line), wanted));
  return kept.length < lines.length ? edit(file, "removed", kept) : undefined;
}

const EDITS = { new: "added to", change: "updated in", removed: "removed from" };

/** `words` are what the state's `changes` call an outcome, where they differ from its name. */
export function fstabStage(
  file: string,
  edit?: Edit,
  words: Partial<Record<Edit["outcome"], string>> = {},
): Stage | undefined {
  if (!edit || edit.outcome === "present") return undefined;
  const run: Stage["run"] = () => {
    edit.write();
    return { persist: words[edit.outcome] ?? edit.outcome };
  };
  return { done: `${EDITS[edit.outcome]} ${file}`, run };
}
