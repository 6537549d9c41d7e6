// `and`, `or`, `not` and parentheses, with Python's precedence. Every token is a word of its own.
import { allOf, anyOf, combined, type Matcher, TargetError } from "./matcher.ts";

export const OPERATORS: ReadonlySet<string> = new Set(["and", "or", "not", "(", ")"]);

const MAX_DEPTH = 200;

export function compileCompound(words: readonly string[], compileTerm: (word: string) => Matcher): Matcher {
  let [at, depth] = [0, 0];

  const malformed = (why: string): TargetError =>
    new TargetError(`The compound target '${words.join(" ")}' is malformed: ${why}.`);
  const here = (): string => (at < words.length ? `before '${words[at]}'` : "at its end");
  const take = (word: string): boolean => words[at] === word && ++at > 0;

  function nested(part: () => Matcher): Matcher {
    if (++depth > MAX_DEPTH) throw new TargetError(`The compound target nests over ${MAX_DEPTH} deep.`);
    const inner = part();
    depth--;
    return inner;
  }

  function operand(): Matcher {
    if (take("not")) {
      const inner = nested(operand);
      return combined([inner], (candidate) => !inner(candidate));
    }
    if (take("(")) {
      const inner = nested(alternatives);
      if (take(")")) return inner;
      throw malformed(at < words.length ? `'and' or 'or' is missing ${here()}` : "a '(' is never closed");
    }
    const word = words[at];
    if (word === undefined || OPERATORS.has(word)) throw malformed(`a target is missing ${here()}`);
    if (word.startsWith("(") || (word.endsWith(")") && !word.includes("@"))) {
      throw malformed(`the parenthesis in '${word}' needs a blank on each side`);
    }
    at++;
    return compileTerm(word);
  }

  function conjunction(): Matcher {
    const parts = [operand()];
    // `a not b` is short for `a and not b`.
    while (take("and") || words[at] === "not") parts.push(operand());
    return allOf(parts);
  }

  function alternatives(): Matcher {
    const parts = [conjunction()];
    while (take("or")) parts.push(conjunction());
    return anyOf(parts);
  }

  const whole = alternatives();
  if (at === words.length) return whole;
  throw malformed(words[at] === ")" ? "a ')' closes nothing" : `'and' or 'or' is missing ${here()}`);
}
