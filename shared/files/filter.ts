import { fnmatch } from "../values/fnmatch.ts";
import { compileRegex } from "../values/regex.ts";

const matches = (file: string, pattern: string): boolean =>
  pattern.startsWith("E@") ? Boolean(compileRegex(pattern.slice(2)).search(file)) : fnmatch(file, pattern);

/** `include_pat` and `exclude_pat`: globs, or regular expressions after `E@`. Exclusion wins. */
export const isIncluded = (file: string, include: readonly string[] = [], exclude: readonly string[] = []): boolean =>
  (include.length === 0 || include.some((pattern) => matches(file, pattern))) &&
  !exclude.some((pattern) => matches(file, pattern));
