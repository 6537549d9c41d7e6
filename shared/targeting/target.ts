// Compiles a target of any type, once, to a predicate over minions.
import { messageOf } from "../errors.ts";
import type { Target } from "../functions/fleet.ts";
import { fnmatch } from "../values/fnmatch.ts";
import { didYouMean } from "../values/nearest.ts";
import { compileRegex } from "../values/regex.ts";
import { repr, str } from "../values/repr.ts";
import { isDict, isList, type Value } from "../values/value.ts";
import { compileCompound, OPERATORS } from "./compound.ts";
import { anyOf, type Matcher, matcher, type Regexes, TargetError } from "./matcher.ts";
import { type Comparison, compileSubdict } from "./subdict.ts";
import { compileSubnet } from "./subnet.ts";

export { type Candidate, type Matcher, TargetError } from "./matcher.ts";

export interface TargetOptions {
  /** The `nodegroups` option. */
  readonly nodegroups?: ReadonlyMap<Value, Value>;
  /** Between the keys of a grain or pillar target. Default `:`. */
  readonly delimiter?: string;
  /** In place of `compileRegex`. */
  readonly regexes?: Regexes;
}

interface Scope extends TargetOptions {
  /** The nodegroups that are being expanded, outermost first. */
  readonly within?: readonly string[];
  /** Whether pillar terms are compared as plain text. */
  readonly exactPillar?: boolean;
}

type Compiler = (expression: Value, scope: Scope) => Matcher;

function textOf(expression: Value): string {
  if (expression !== null && !isList(expression) && !isDict(expression)) return str(expression);
  throw new TargetError(`The target ${repr(expression)} must be text. For a list of minions, use the type 'list'.`);
}

const wordsOf = (expression: Value): string[] =>
  isList(expression) ? expression.map(str) : textOf(expression).split(/\s+/).filter(Boolean);

/** The minion ids in a target of the type `list`. */
export const listedIds = (expression: Value): string[] =>
  (isList(expression) ? expression.map(str) : textOf(expression).split(",")).flatMap((id) => id.trim() || []);

function glob(expression: Value): Matcher {
  const pattern = textOf(expression);
  return matcher(pattern === "*" ? () => true : ({ id }) => fnmatch(id, pattern));
}

function list(expression: Value): Matcher {
  const ids = new Set(listedIds(expression));
  return matcher(({ id }) => ids.has(id));
}

function pcre(expression: Value, { regexes = compileRegex }: Scope): Matcher {
  const pattern = textOf(expression);
  try {
    const regex = regexes(pattern);
    return matcher(({ id }) => Boolean(regex.match(id)));
  } catch (error) {
    throw new TargetError(`The target '${pattern}' is not a valid regular expression: ${messageOf(error)}`);
  }
}

const byData =
  (source: "grains" | "pillar", kind: "glob" | "regex" | "exact"): Compiler =>
  (expression, { delimiter, exactPillar, regexes = compileRegex }) => {
    const how: Comparison = kind === "regex" ? regexes : kind;
    const test = compileSubdict(textOf(expression), delimiter, source === "pillar" && exactPillar ? "exact" : how);
    return matcher(({ [source]: data }) => data !== undefined && test(data), source);
  };

/** `NAME:GLOB` or `NAME=GLOB`. A bare name matches any value. */
function label(expression: Value): Matcher {
  const written = textOf(expression);
  const [, name, pattern = "*"] = /^([^:=*?\s]+)(?:[:=](.+))?$/s.exec(written) ?? [];
  if (name === undefined) throw new TargetError(`The target '${written}' must have the form LABEL:VALUE.`);
  return matcher(({ labels }) => {
    const value = labels?.get(name);
    return value !== undefined && fnmatch(value, pattern);
  }, "labels");
}

const TERM = /^(?:([GPIJ])(.)?|([LNSERT]))@(.+)$/s;
const PREFIXES: Readonly<Record<string, string>> = {
  G: "grain",
  P: "grain_pcre",
  I: "pillar",
  J: "pillar_pcre",
  L: "list",
  N: "nodegroup",
  S: "ipcidr",
  E: "pcre",
  R: "range",
  T: "label",
};

const compound: Compiler = (expression, scope) =>
  compileCompound(wordsOf(expression), (word) => {
    const [, keyed, delimiter, plain, pattern = word] = TERM.exec(word) ?? [];
    return compilerOf(PREFIXES[keyed ?? plain ?? ""] ?? "glob")(pattern, { ...scope, delimiter });
  });

const nodegroup: Compiler = (expression, scope) => {
  const name = textOf(expression);
  const groups = new Map([...(scope.nodegroups ?? [])].map(([key, value]) => [str(key), value]));
  const within = [...(scope.within ?? []), name];
  const definition = groups.get(name);
  if (definition === undefined) {
    throw new TargetError(`There is no nodegroup '${name}'.${didYouMean(name, groups.keys())}`);
  }
  if (scope.within?.includes(name)) throw new TargetError(`A nodegroup contains itself: ${within.join(" -> ")}.`);
  const words = wordsOf(definition ?? []);
  if (words.some((word) => OPERATORS.has(word) || /\*|^[A-Z]@|^[GPIJ].@/.test(word))) {
    return compound(words, { ...scope, within });
  }
  // Bare words are minion ids, or regular expressions if one of them looks like it.
  return words.some((word) => /[()[\]{}\\?]/.test(word))
    ? anyOf(words.map((word) => pcre(word, scope)))
    : list(words.join(","));
};

const COMPILERS = new Map<string, Compiler>([
  ["glob", glob],
  ["list", list],
  ["pcre", pcre],
  ["grain", byData("grains", "glob")],
  ["grain_pcre", byData("grains", "regex")],
  ["pillar", byData("pillar", "glob")],
  ["pillar_pcre", byData("pillar", "regex")],
  ["pillar_exact", byData("pillar", "exact")],
  ["label", label],
  ["ipcidr", (expression) => compileSubnet(textOf(expression))],
  ["nodegroup", nodegroup],
  ["compound", compound],
  ["compound_pillar_exact", (expression, scope) => compound(expression, { ...scope, exactPillar: true })],
]);

const EXACT_PILLAR = new Map([
  ["pillar", "pillar_exact"],
  ["pillar_pcre", "pillar_exact"],
  ["compound", "compound_pillar_exact"],
]);

/** For a target that a minion gives: a glob or a pattern would let it guess another's pillar, a letter at a time. */
export const withExactPillar = ({ expression, type }: Target): Target => ({
  expression,
  type: EXACT_PILLAR.get(type) ?? type,
});

export const TARGET_TYPES: readonly string[] = [...COMPILERS.keys()];

function compilerOf(type: string): Compiler {
  const compiler = COMPILERS.get(type);
  if (compiler) return compiler;
  throw new TargetError(`The target type '${type}' is not supported.${didYouMean(type, TARGET_TYPES)}`);
}

/** Throws a `TargetError` for a malformed target. The predicate throws only if a regular expression runs away. */
export const compileTarget = ({ expression, type }: Target, options: TargetOptions = {}): Matcher =>
  compilerOf(type)(expression, options);
