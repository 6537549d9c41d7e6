import path from "node:path";
import { UserError } from "../../errors.ts";
import { anyValue, flag, listOf, oneOf, optional, rest, text } from "../../functions/args.ts";
import { defineFilter, type Filter, type FilterTable } from "../../jinja/filter.ts";
import { fnmatch } from "../../values/fnmatch.ts";
import { compileRegex, type PyRegex, RE, regexEscape } from "../../values/regex.ts";
import {
  type Dict,
  float,
  int,
  isDict,
  isInt,
  isList,
  numeric,
  truthy,
  tuple,
  type Value,
} from "../../values/value.ts";
import { bytes } from "./kinds.ts";

const value = text();
const regexModes = { ignorecase: optional(flag(), false), multiline: optional(flag(), false) };
const regexArgs = { value, rgx: text(), ...regexModes };

const regexOf = (args: { rgx: string; ignorecase: boolean; multiline: boolean }): PyRegex =>
  compileRegex(args.rgx, (args.ignorecase ? RE.IGNORECASE : 0) | (args.multiline ? RE.MULTILINE : 0));

const groupsFrom = (how: "search" | "match"): Filter =>
  defineFilter(regexArgs, (args) => {
    const found = regexOf(args)[how](args.value);
    return found && tuple(found.slice(1).map((group) => group ?? null));
  });

/** The number that a text holds, or else the text. */
function toNumber(written: Value): Value {
  if (typeof written !== "string")
    return numeric(written) === undefined ? written : Math.trunc(Number(numeric(written)));
  const digits = written.trim().replace(/(?<=\d)_(?=\d)/g, "");
  if (/^[-+]?\d+$/.test(digits)) return int(BigInt(digits));
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(digits) ? float(Number(digits)) : written;
}

function toBoolean(given: Value): boolean {
  if (typeof given === "string") return ["yes", "1", "true"].includes(given.toLowerCase());
  if (isInt(given)) return given > 0;
  return given === true || ((isList(given) || isDict(given)) && truthy(given));
}

/** A size such as `2.5 GiB` in bytes; 0 for what is no size. */
function humanToBytes(size: string, defaultUnit: string, metric: boolean): Value {
  const [, amount, written] = /^(\d+\.?\d*|\.\d+)\s*(.*)$/.exec(size.trim()) ?? [];
  const unit = (written || defaultUnit).toLowerCase();
  if (amount === undefined || !/^(b|[kmgtpezy](i?b)?)$/.test(unit)) return 0;
  const factor = (metric && /^.b$/.test(unit) ? 1000n : 1024n) ** BigInt("bkmgtpezy".indexOf(unit.charAt(0)));
  return int(amount.includes(".") ? BigInt(Math.trunc(Number(amount) * Number(factor))) : BigInt(amount) * factor);
}

/** A pattern is tried as a glob, and then as a regular expression. */
function matchesAny(name: string, patterns: string[]): boolean {
  return patterns.some((pattern) => {
    try {
      return fnmatch(name, pattern) || compileRegex(pattern).fullmatch(name) !== null;
    } catch (error) {
      if (error instanceof UserError) return false;
      throw error;
    }
  });
}

/** The rows of a table that the mysql client printed, by one column. */
function mysqlRows(lines: string[], key: string): Dict {
  const cells = (line: string): string[] =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim());
  const [headers = [], ...rows] = lines.filter((line) => line.includes("|") && !line.startsWith("+")).map(cells);
  if (rows.length && !headers.includes(key)) throw new UserError(`The table has no column '${key}'.`);
  const dicts = rows.map((row): Dict => new Map(headers.map((name, i) => [name, toNumber(row[i] ?? "")])));
  return new Map(dicts.map((row) => [row.get(key) ?? null, row]));
}

const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();
const numberFilter = defineFilter({ value: anyValue() }, (args) => toNumber(args.value));
const patterns = optional(listOf(text()), []);

export const textFilters: FilterTable = {
  regex_search: groupsFrom("search"),
  regex_match: groupsFrom("match"),
  regex_replace: defineFilter({ value, rgx: text(), val: text(), ...regexModes }, (args) =>
    regexOf(args).sub(args.val, args.value),
  ),
  regex_escape: defineFilter({ value }, (args) => regexEscape(args.value)),
  skip: () => "",
  quote: defineFilter({ value: optional(value, "") }, ({ value }) =>
    /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", `'"'"'`)}'`,
  ),
  to_bool: defineFilter({ value: anyValue() }, (args) => toBoolean(args.value)),
  to_num: numberFilter,
  str_to_num: numberFilter,
  to_bytes: defineFilter(
    { value: bytes(), encoding: optional(oneOf(["utf-8", "utf8", "UTF-8"])) },
    (args) => args.value,
  ),
  is_hex: defineFilter(
    { value: anyValue() },
    ({ value }) => typeof value === "string" && /^\s*[-+]?(0x_?)?[\da-f]+(_[\da-f]+)*\s*$/i.test(value),
  ),
  contains_whitespace: defineFilter({ value }, (args) => /\s/.test(args.value)),
  to_snake_case: defineFilter({ value }, (args) =>
    args.value.replace(/(?<=\p{Ll})\p{Lu}|(?<=.)\p{Lu}(?=\p{Ll})/gsu, "_$&").toLowerCase(),
  ),
  to_camelcase: defineFilter({ value, uppercamel: optional(flag(), false) }, (args) =>
    args.value
      .split("_")
      .map((word, i) => (i || args.uppercamel ? capitalized(word) : word))
      .join(""),
  ),
  human_to_bytes: defineFilter(
    { value, default_unit: optional(text(), "B"), handle_metric: optional(flag(), false) },
    (args) => humanToBytes(args.value, args.default_unit, args.handle_metric),
  ),
  path_join: defineFilter({ parts: rest(text()), use_posixpath: optional(flag()) }, ({ parts }) =>
    path.posix.join(...parts.map((part) => path.posix.normalize(part))).replace(/(?<=.)\/$/, ""),
  ),
  check_whitelist_blacklist: defineFilter(
    { value, whitelist: patterns, blacklist: patterns },
    ({ value, whitelist, blacklist }) =>
      !matchesAny(value, blacklist) && (!whitelist.some(Boolean) || matchesAny(value, whitelist)),
  ),
  mysql_to_dict: defineFilter({ value: listOf(text()), key: text() }, (args) => mysqlRows(args.value, args.key)),
};
