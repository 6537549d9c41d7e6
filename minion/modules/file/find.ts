// The tests that `file.find` puts to a path.
import type fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, kind, optional, text } from "../../../shared/functions/args.ts";
import { gidOf, uidOf } from "../../../shared/host/accounts.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { compileRegex, RE } from "../../../shared/values/regex.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList } from "../../../shared/values/value.ts";
import { readPart } from "./content.ts";

export type Test = (file: string, stats: fs.Stats) => boolean;

export const typeLetter = ({ mode }: fs.Stats): string => "?pc?d?b?f?l?s".charAt(mode >> 12) || "?";

/** Words between commas or blanks, or a list. */
export const wordList = kind("words between commas", (value) =>
  asList(value).flatMap((one) =>
    str(one)
      .split(/[,\s]+/)
      .filter(Boolean),
  ),
);

export const typeLetters = kind("some of the letters a, b, c, d, f, l, p, s", (value) => {
  const letters = asList(value).map(str).join("").replace(/[,\s]/g, "");
  return /^[abcdflps]+$/.test(letters) ? letters.replace("a", "bcdflps") : undefined;
});

const sizeTest = kind<Test>("a size such as +10m", (value) => {
  const [, sign, number, unit = ""] =
    /^([+-]?)(\d+(?:\.\d*)?)\s*([bkmgt]?)$/.exec(str(value).trim().toLowerCase()) ?? [];
  const step = 1024 ** "bkmgt".indexOf(unit);
  const bytes = Math.floor(Number(number) * step);
  const [least, most] = sign === "-" ? [0, bytes] : [bytes, sign ? Number.POSITIVE_INFINITY : bytes + step - 1];
  return number === undefined ? undefined : (_, { size }) => size >= least && size <= most;
});

const SECONDS: Readonly<Record<string, number>> = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };

const ageTest = kind<Test>("an age such as 1w3d or -6h", (value) => {
  const written = str(value).toLowerCase().replace(/\s/g, "");
  if (!/^[+-]?(\d+(\.\d*)?[wdhms])+$/.test(written)) return undefined;
  const seconds = [...written.matchAll(/([\d.]+)(\w)/g)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (SECONDS[unit] ?? 0),
    0,
  );
  const limit = Date.now() - seconds * 1000;
  return (_, { mtimeMs }) => (written.startsWith("-") ? mtimeMs >= limit : mtimeMs <= limit);
});

export const testArguments = {
  name: optional(text("A glob for the name.")),
  iname: optional(text("The same, in any case.")),
  regex: optional(text("A regular expression for the start of the name.")),
  iregex: optional(text("The same, in any case.")),
  type: optional(
    typeLetters("Its types: file, directory, link that leads nowhere, pipe, socket, block or character device, all."),
  ),
  owner: optional(wordList("Its possible owners.")),
  group: optional(wordList("Its possible groups.")),
  size: optional(sizeTest("Its size in b, k, m, g or t: `+` for at least, `-` for at most.")),
  mtime: optional(ageTest("Changed at least this long ago, or with `-` at most, in w, d, h, m and s.")),
  grep: optional(text("A regular expression for what it holds.")),
};

function idsOf(
  names: string[] | undefined,
  idOf: (name: string) => number | undefined,
  what: string,
): number[] | undefined {
  return names?.map((name) => {
    const id = idOf(name);
    if (id === undefined) throw new UserError(`The ${what} '${name}' does not exist.`);
    return id;
  });
}

const [WINDOW_BYTES, OVERLAP_BYTES] = [1 << 20, 1 << 15];

/** Reads in windows that overlap, so that a file of any size can be searched. */
function holdsMatch(file: string, size: number, pattern: string): boolean {
  for (let at = 0; at < size; at += WINDOW_BYTES) {
    if (compileRegex(pattern).search(readPart(file, Math.min(size - at, WINDOW_BYTES + OVERLAP_BYTES), at).toString()))
      return true;
  }
  return false;
}

export function testOf({
  name,
  iname,
  regex,
  iregex,
  type,
  size,
  mtime,
  grep,
  ...args
}: Bound<typeof testArguments>): Test {
  const [uids, gids] = [idsOf(args.owner, uidOf, "user"), idsOf(args.group, gidOf, "group")];
  const startsLike =
    (pattern: string, flags = 0): Test =>
    (file) =>
      compileRegex(pattern, flags).match(path.basename(file)) !== null;
  const tests: (Test | false | undefined)[] = [
    name !== undefined && ((file) => fnmatch(path.basename(file), name)),
    iname !== undefined && ((file) => fnmatch(path.basename(file).toLowerCase(), iname.toLowerCase())),
    regex !== undefined && startsLike(regex),
    iregex !== undefined && startsLike(iregex, RE.IGNORECASE),
    type !== undefined && ((_, stats) => type.includes(typeLetter(stats))),
    uids && ((_, { uid }) => uids.includes(uid)),
    gids && ((_, { gid }) => gids.includes(gid)),
    size,
    mtime,
    grep !== undefined && ((file, stats) => stats.isFile() && holdsMatch(file, stats.size, grep)),
  ];
  return (file, stats) => tests.every((test) => !test || test(file, stats));
}
