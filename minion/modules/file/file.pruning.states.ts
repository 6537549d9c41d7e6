// States that remove a folder's old files.

import fs from "node:fs";
import path from "node:path";
import {
  type Bound,
  either,
  flag,
  integer,
  kind,
  listOf,
  mapOf,
  number,
  oneOf,
  optional,
  text,
  unsupported,
} from "../../../shared/functions/args.ts";
import { change, defineState, failed, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { compileRegex } from "../../../shared/values/regex.ts";
import { str } from "../../../shared/values/repr.ts";
import { timeReader } from "../../../shared/values/strptime.ts";
import { lacking } from "./awaited.ts";
import { emptyFolders, pruneArguments } from "./empty-folders.ts";
import { absolutePath, existing, isFolder, remove, statOf } from "./paths.ts";

const DAY_MS = 86_400_000;

/** A time as if the local one were UTC, so that days and hours can be counted off it. */
const onLocalClock = (time: Date): Date => new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
const dayOf = (time: Date): number => Math.floor(time.getTime() / DAY_MS);

function planRemoval(folder: string, files: readonly string[], changes: Report["changes"]): Plan {
  if (!files.length) return unchanged(`There is nothing to remove from ${folder}`);
  const apply = (): Report => {
    for (const file of files) remove(file);
    return { comment: `Removed ${files.length} from ${folder}` };
  };
  return change(changes, apply, `${files.length} would be removed from ${folder}`);
}

const size = kind("a size such as 500, 10M or 10MB", (value) => {
  const [, count, unit = "", ending] =
    /^(\d+(?:\.\d*)?)\s*(?:([kmgtp])(i?b)?|b)?$/.exec(str(value).toLowerCase()) ?? [];
  return count === undefined ? undefined : Number(count) * (ending === "b" ? 1000 : 1024) ** "bkmgtp".indexOf(unit);
});

const inAnyCase = <const Word extends string>(words: readonly Word[], doc: string) =>
  kind(`one of ${words.join(", ")}`, (value) => words.find((word) => word === str(value).toLowerCase()))(doc);

const tidyArguments = {
  name: absolutePath("The folder."),
  age: optional(number("Remove what is at least this many days old.")),
  matches: optional(listOf(text(), "Only what one of these regular expressions matches, from the start of its name."), [
    "",
  ]),
  rmdirs: optional(flag("Remove folders too, with all that they hold, unless some of it is excluded."), false),
  size: optional(size("Remove what is at least this large. `M` is 1024 `K`, and `MB` is 1000 `KB`.")),
  exclude: optional(listOf(text(), "Never what one of these matches."), []),
  full_path_match: optional(flag("Match whole paths, and not names."), false),
  followlinks: optional(flag("Enter links to folders."), false),
  time_comparison: optional(inAnyCase(["atime", "ctime", "mtime"], "The time that tells the age."), "atime"),
  age_size_logical_operator: optional(inAnyCase(["or", "and"], "Whether one of `age` and `size` is enough."), "or"),
  age_size_only: optional(inAnyCase(["age", "size"], "Look at this one alone.")),
  rmlinks: optional(flag("Remove links too."), true),
};

type Tidying = Bound<typeof tidyArguments>;

function isDue(stats: fs.Stats, args: Tidying): boolean {
  const days = dayOf(onLocalClock(new Date())) - dayOf(onLocalClock(stats[args.time_comparison]));
  const verdicts = [
    ...(args.age === undefined || args.age_size_only === "size" ? [] : [Math.max(days, 0) >= args.age]),
    ...(args.size === undefined || args.age_size_only === "age"
      ? []
      : [(stats.isFile() ? stats.size : 0) >= args.size]),
  ];
  return !verdicts.includes(false) || (args.age_size_logical_operator === "or" && verdicts.includes(true));
}

/** Adds what is to go to `doomed`, children first. Gives whether anything in the folder is excluded. */
function gatherDue(folder: string, args: Tidying, doomed: string[], entered: Set<string>): boolean {
  let holdsExcluded = false;
  entered.add(fs.realpathSync(folder));
  for (const name of fs.readdirSync(folder).sort()) {
    const file = path.join(folder, name);
    const stats = statOf(file, false);
    if (!stats) continue;
    const fits = (pattern: string): boolean => compileRegex(pattern).match(args.full_path_match ? file : name) !== null;
    const enters = (stats.isDirectory() || (args.followlinks && isFolder(file))) && !entered.has(fs.realpathSync(file));
    const isSpared = (enters && gatherDue(file, args, doomed, entered)) || args.exclude.some(fits);
    const mayGo = stats.isDirectory() ? args.rmdirs : args.rmlinks || !stats.isSymbolicLink();
    if (!isSpared && mayGo && args.matches.some(fits) && isDue(stats, args)) doomed.push(file);
    holdsExcluded ||= isSpared;
  }
  return holdsExcluded;
}

export const tidied = defineState({
  summary: "Remove the old or large files below a folder.",
  notes: "Of `age` and `size`, only what is given counts. With neither, all that matches is removed.",
  args: tidyArguments,
  plan(args, context) {
    if (!statOf(args.name)) return lacking(args.name, context);
    if (!isFolder(args.name)) return failed(`${args.name} is not a folder.`);
    const removed: string[] = [];
    gatherDue(args.name, args, removed, new Set());
    return planRemoval(args.name, removed, { removed });
  },
});

/** Each rule's name for the period that a time lies in. Day 0 was a Thursday, and weeks start on Monday. */
const PERIODS = new Map<string, (time: Date) => string | number>([
  ["most_recent", (time) => time.getTime()],
  ["first_of_hour", (time) => time.toISOString().slice(0, 13)],
  ["first_of_day", dayOf],
  ["first_of_week", (time) => Math.floor((dayOf(time) + 3) / 7)],
  ["first_of_month", (time) => time.toISOString().slice(0, 7)],
  ["first_of_year", (time) => time.getUTCFullYear()],
]);

export const retention_schedule = defineState({
  summary: "Thin out a folder of backups, keeping the first of each recent hour, day, week, month or year.",
  notes: "As in Salt, `first_of_week` keeps one week more than it says.",
  args: {
    name: absolutePath("The folder."),
    retain: mapOf(
      either(integer(), oneOf(["all"])),
      `How many to keep, or \`all\`, by each of ${[...PERIODS.keys()].join(", ")}.`,
    ),
    strptime_format: optional(
      text("How a name tells the time. Other names are left alone. Default: use the time of last change."),
    ),
    timezone: unsupported("periods follow the minion's own time zone."),
  },
  plan({ name, retain, strptime_format }, context) {
    if (!statOf(name)) return lacking(name, context);
    if (!isFolder(name)) return failed(`${name} is not a folder.`);
    if (!retain.size) return failed("'retain' is empty, which would remove every file.");
    const timeOf = strptime_format
      ? timeReader(strptime_format, "strptime_format")
      : (file: string): Date => onLocalClock(existing(path.join(name, file), false).mtime);
    const names = fs.readdirSync(name).sort().reverse();
    const times = new Map(names.flatMap((file) => [timeOf(file) ?? []].flat().map((time) => [file, time] as const)));
    const newestFirst = [...times].sort(([, a], [, b]) => b.getTime() - a.getTime());
    const kept = new Set<string>();
    for (const [rule, count] of retain) {
      const periodOf = PERIODS.get(rule);
      if (!periodOf) return failed(`'retain' takes ${[...PERIODS.keys()].join(", ")}, not '${rule}'.`);
      const firsts = [...new Map(newestFirst.map(([file, time]) => [periodOf(time), file])).values()];
      for (const file of count === "all" ? firsts : firsts.slice(0, count + Number(rule === "first_of_week")))
        kept.add(file);
    }
    const deleted = names.filter((file) => times.has(file) && !kept.has(file));
    const ignored = [...names.filter((file) => !times.has(file)), ".", ".."].sort().reverse();
    const changes = { retained: names.filter((file) => kept.has(file)), deleted, ignored };
    return planRemoval(
      name,
      deleted.map((file) => path.join(name, file)),
      changes,
    );
  },
});

export const pruned = defineState({
  summary: "Remove a folder if it is empty.",
  args: {
    name: absolutePath("The folder."),
    ...pruneArguments,
    ignore_errors: optional(flag("Like `recurse`, but folders that hold files are no failure."), false),
  },
  plan({ name, ignore_errors, older_than, ...args }) {
    if (!isFolder(name)) return unchanged(`The folder ${name} is not there`);
    const recurse = args.recurse || ignore_errors;
    const { deleted, errors } = emptyFolders(name, { recurse, older_than });
    const comment = errors.length && !ignore_errors ? `${errors[0]?.[0]} is not empty.` : undefined;
    if (!deleted.length) return comment ? failed(comment) : unchanged(`There is nothing to remove from ${name}`);
    const apply = (): Report => {
      for (const folder of deleted) fs.rmdirSync(folder);
      return { result: !comment, comment: comment ?? `Removed ${deleted.length} empty folders` };
    };
    return change({ deleted: recurse ? deleted.toSorted() : name }, apply, `${deleted.length} would be removed`);
  },
});
