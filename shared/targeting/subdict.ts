// `key:subkey:pattern` against nested data. The delimiter may also occur in the pattern, so every cut is tried.
import { messageOf } from "../errors.ts";
import { fnmatch } from "../values/fnmatch.ts";
import { lookup } from "../values/path.ts";
import { str } from "../values/repr.ts";
import { type Dict, isDict, isList, type Value } from "../values/value.ts";
import { type Regexes, TargetError } from "./matcher.ts";

export type Comparison = "glob" | "exact" | Regexes;

/** The cuts of a target take memory by the square of its parts. */
const MAX_PARTS = 200;

type Test<T> = (value: T) => boolean;

function regexProblem(pattern: string, regexes: Regexes): string | undefined {
  try {
    regexes(pattern.toLowerCase());
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Both sides are compared as lower-case text. */
function scalarTest(written: string, how: Comparison): Test<Value> {
  const pattern = written.toLowerCase();
  if (how === "exact") return (value) => str(value).toLowerCase() === pattern;
  if (how === "glob") return (value) => fnmatch(str(value).toLowerCase(), pattern);
  if (regexProblem(pattern, how)) return () => false;
  const regex = how(pattern);
  return (value) => Boolean(regex.match(str(value).toLowerCase()));
}

function lazily<T>(make: () => Test<T>): Test<T> {
  let test: Test<T> | undefined;
  return (value) => {
    test ??= make();
    return test(value);
  };
}

/** A mapping matches when it has the key or holds a match; after `*:`, also when one of its values matches. */
function dictTest(written: string, how: Comparison): Test<Dict> {
  const anyKey = written.startsWith("*:");
  const pattern = anyKey ? written.slice(2) : written;
  if (pattern === "*") return () => true;
  const below = cutsTest(pattern, ":", how);
  const own: Test<Dict> = (dict) => dict.has(pattern) || below(dict);
  if (!anyKey) return own;
  const [scalar, nested] = [scalarTest(pattern, how), lazily(() => dictTest(pattern, how))];
  const inValue: Test<Value> = (value) => {
    if (isDict(value)) return nested(value);
    return isList(value) ? value.some(scalar) : scalar(value);
  };
  return (dict) => own(dict) || [...dict.values()].some(inValue);
}

function valueTest(pattern: string, how: Comparison): Test<Value | undefined> {
  const [scalar, mapping] = [scalarTest(pattern, how), lazily(() => dictTest(pattern, how))];
  return (value) => {
    if (value === undefined) return false;
    if (isDict(value)) return value.size > 0 && mapping(value);
    return isList(value)
      ? value.some((member) => (isDict(member) && mapping(member)) || scalar(member))
      : scalar(value);
  };
}

function cuts(expression: string, delimiter: string): { key: string; pattern: string }[] {
  const parts = expression.split(delimiter);
  return parts.slice(1).map((_, i) => ({
    key: parts.slice(0, i + 1).join(delimiter),
    pattern: parts.slice(i + 1).join(delimiter),
  }));
}

function cutsTest(expression: string, delimiter: string, how: Comparison): Test<Dict> {
  const tests = cuts(expression, delimiter).map(({ key, pattern }): Test<Dict> => {
    if (key === "*") return valueTest(expression, how);
    const test = valueTest(pattern, how);
    return (data) => test(lookup(data, key, delimiter));
  });
  return (data) => tests.some((test) => test(data));
}

/** Salt's `subdict_match`, compiled. */
export function compileSubdict(expression: string, delimiter = ":", how: Comparison = "glob"): Test<Dict> {
  if (!delimiter || !expression.includes(delimiter)) {
    throw new TargetError(`The target '${expression}' must have the form KEY${delimiter}VALUE.`);
  }
  if ([delimiter, ":"].some((sign) => expression.split(sign, MAX_PARTS + 1).length > MAX_PARTS)) {
    throw new TargetError(`A grain or pillar target may have at most ${MAX_PARTS} parts.`);
  }
  const problems =
    typeof how === "function" ? cuts(expression, delimiter).map(({ pattern }) => regexProblem(pattern, how)) : [];
  if (problems[0] && problems.every(Boolean)) {
    throw new TargetError(`The target '${expression}' holds no valid regular expression: ${problems[0]}`);
  }
  return cutsTest(expression, delimiter, how);
}
