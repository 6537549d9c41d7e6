// How each packaging system orders versions, and the conditions that states put on them.
import { UserError } from "../../../shared/errors.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";

/** Gives -1, 0 or 1. */
export type Ordering = (a: string, b: string) => number;

const order = <T extends string | number | bigint>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);
const byNumber = (a = "", b = ""): number => order(BigInt(a), BigInt(b));

/** The first difference between two lists, place by place. The shorter one gives undefined. */
export function byPlace<T>(a: readonly T[], b: readonly T[], compare: (x?: T, y?: T) => number): number {
  for (let i = 0; i < Math.max(a.length, b.length); i++) {
    const found = compare(a[i], b[i]);
    if (found) return found;
  }
  return 0;
}

export const withoutEpoch = (version: string): string => version.replace(/^\d+:/, "");

function parts(version: string): { epoch: string; upstream: string; release?: string } {
  const [, epoch = "0", upstream = "", release] = /^(?:(\d+):)?(.*?)(?:-([^-]*))?$/s.exec(version) ?? [];
  return { epoch, upstream, release };
}

/** A tilde comes before the end of the text, and letters before other signs. */
function debWeight(sign?: string): number {
  if (sign === undefined) return 0;
  return sign === "~" ? -1 : sign.charCodeAt(0) + (/[a-z]/i.test(sign) ? 0 : 256);
}

function debPart(a = "", b = ""): number {
  const runs = (part: string): RegExpExecArray[] => [...part.matchAll(/(\D*)(\d*)/g)];
  const bySign = (x?: string, y?: string): number => order(debWeight(x), debWeight(y));
  return byPlace(runs(a), runs(b), (x, y) => {
    return byPlace([...(x?.[1] ?? "")], [...(y?.[1] ?? "")], bySign) || byNumber(x?.[2], y?.[2]);
  });
}

export const compareDeb: Ordering = (a, b) => {
  const [x, y] = [parts(a), parts(b)];
  return byNumber(x.epoch, y.epoch) || debPart(x.upstream, y.upstream) || debPart(x.release, y.release);
};

/** From the oldest: a tilde, the end, a caret, letters, digits. */
const rpmRank = (token: string): number => [/^~/, /^$/, /^\^/, /^[a-z]/i, /^\d/].findIndex((kind) => kind.test(token));

function rpmPart(a: string, b: string): number {
  const tokens = (part: string): string[] => part.match(/[~^]|\d+|[a-z]+/gi) ?? [];
  return byPlace(tokens(a), tokens(b), (x = "", y = "") => {
    return order(rpmRank(x), rpmRank(y)) || (/^\d/.test(x) ? byNumber(x, y) : order(x, y));
  });
}

/** A version with no release equals every release of it, as in a dependency. */
export const compareRpm: Ordering = (a, b) => {
  const [x, y] = [parts(a), parts(b)];
  const byRelease = x.release && y.release ? rpmPart(x.release, y.release) : 0;
  return byNumber(x.epoch, y.epoch) || rpmPart(x.upstream, y.upstream) || byRelease;
};

/** The empty one stands for no suffix. */
const APK_SUFFIXES = ["alpha", "beta", "pre", "rc", "", "cvs", "svn", "git", "hg", "p"];

function apkParts(version: string): { numbers: string[]; letter: string; suffixes: string[]; revision: number } {
  const [, numbers = "", letter = "", suffixes = "", revision = "-1"] =
    /^([\d.]*)([a-z]?)((?:_[a-z]+\d*)*).*?(?:-r(\d+))?$/s.exec(version) ?? [];
  return { numbers: numbers.split("."), letter, suffixes: suffixes.split("_").slice(1), revision: Number(revision) };
}

/** After the first, a number that starts with 0 is read as the digits of a fraction. */
function apkNumber(a?: string, b?: string): number {
  if (a === undefined || b === undefined) return a === undefined ? -1 : 1;
  return a.startsWith("0") || b.startsWith("0") ? order(a, b) : byNumber(a, b);
}

function apkSuffix(a = "", b = ""): number {
  const rank = (suffix: string): number => APK_SUFFIXES.indexOf(suffix.replace(/\d+$/, ""));
  const count = (suffix: string): bigint => BigInt(/\d+$/.exec(suffix)?.[0] ?? -1);
  return order(rank(a), rank(b)) || order(count(a), count(b));
}

export const compareApk: Ordering = (a, b) => {
  const [x, y] = [apkParts(a), apkParts(b)];
  return (
    byNumber(x.numbers[0], y.numbers[0]) ||
    byPlace(x.numbers.slice(1), y.numbers.slice(1), apkNumber) ||
    order(x.letter, y.letter) ||
    byPlace(x.suffixes, y.suffixes, apkSuffix) ||
    order(x.revision, y.revision)
  );
};

/** The outcomes of a comparison that each operator accepts. */
export const OPERATORS: Readonly<Record<string, readonly number[]>> = {
  "": [0],
  "=": [0],
  "==": [0],
  "!=": [-1, 1],
  "<>": [-1, 1],
  "<": [-1],
  "<<": [-1],
  "<=": [-1, 0],
  ">": [1],
  ">>": [1],
  ">=": [0, 1],
};

export interface Leniency {
  /** Default: only for an exact version that has no epoch itself. */
  readonly ignore_epoch?: boolean;
  /** Take a single exact version as "at least". */
  readonly allow_updates?: boolean;
}

/** Whether a version meets conditions such as `1.2-3`, `1.2*` or `>=1.2, <2`. */
export function satisfies(version: string, conditions: string, compare: Ordering, leniency: Leniency = {}): boolean {
  const all = conditions.split(",");
  return all.every((condition) => {
    const [, operator = "", wanted] = /^\s*([<>=!]*)\s*([^\s<>=]+)\s*$/.exec(condition) ?? [];
    const accepted = OPERATORS[operator];
    if (!wanted || !accepted) {
      throw new UserError(`'${conditions}' is not a version. Write it like 1.2-3, 1.2* or '>=1.2, <2'.`);
    }
    const isExact = accepted.length === 1 && accepted[0] === 0;
    const drops = leniency.ignore_epoch ?? !(/[<>]/.test(operator) || wanted.includes(":"));
    const [have, want] = drops ? [withoutEpoch(version), withoutEpoch(wanted)] : [version, wanted];
    if (isExact && (fnmatch(version, wanted) || fnmatch(have, want))) return true;
    if (isExact && all.length === 1 && leniency.allow_updates) return compare(have, want) >= 0;
    return !(isExact && want.includes("*")) && accepted.includes(compare(have, want));
  });
}
