// Python's `re`.

import { messageOf, UserError } from "../errors.ts";
import { FLAG_LETTERS, RE, type Translated, translate } from "./regex-dialect.ts";
import { guarded } from "./regex-guard.ts";
import { repr, str } from "./repr.ts";
import { asList, tuple, type Value } from "./value.ts";

export { RE };

/** `match[0]` is the whole match and `match.index` its start; a group that took no part is undefined. */
export type Match = RegExpExecArray;

const TEMPLATE_ESCAPES: Readonly<Record<string, string>> = {
  ...{ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" },
  "\\": "\\",
};

export class PyRegex {
  readonly groups: number;
  /** The number of each named group. */
  readonly names: ReadonlyMap<string, number>;
  readonly #make: (source: string, mode: string) => RegExp;
  readonly #source: string;
  readonly #anywhere: RegExp;
  readonly #pattern: string;
  readonly #cost: Translated["cost"];
  #atStart?: RegExp;

  constructor(pattern: string, { source, ignoreCase, groups, names, cost }: Translated) {
    [this.#pattern, this.#cost] = [pattern, cost];
    [this.groups, this.names, this.#source] = [groups, names, source];
    this.#make = (text, mode) => new RegExp(text, `u${mode}${ignoreCase ? "i" : ""}`);
    this.#anywhere = this.#make(source, "g");
  }

  /** The most steps that `match` can take on a text. */
  stepsFor(text: string): number {
    return this.#cost.factor * (text.length + 2) ** this.#cost.degree;
  }

  #guarded<T>(text: string, starts: number, work: () => T): T {
    return guarded(this.#pattern, starts * this.stepsFor(text), work);
  }

  #first(regex: RegExp, text: string): Match | null {
    regex.lastIndex = 0;
    return this.#guarded(text, regex.sticky ? 1 : text.length + 1, () => regex.exec(text));
  }

  search(text: string): Match | null {
    return this.#first(this.#anywhere, text);
  }

  match(text: string): Match | null {
    this.#atStart ??= this.#make(this.#source, "y");
    return this.#first(this.#atStart, text);
  }

  fullmatch(text: string): Match | null {
    return this.#first(this.#make(`(?:${this.#source})$`, "y"), text);
  }

  /** Every match, or the first `count` when that is above 0. */
  finditer(text: string, count = 0): Match[] {
    const found: Match[] = [];
    this.#anywhere.lastIndex = 0;
    this.#guarded(text, text.length + 1, () => {
      for (const match of text.matchAll(this.#anywhere)) {
        if (found.push(match) === count) break;
      }
    });
    return found;
  }

  findall(text: string): Value[] {
    return this.finditer(text).map((match) => {
      return this.groups > 1 ? tuple(match.slice(1).map((group) => group ?? "")) : (match[this.groups] ?? "");
    });
  }

  /** The new text, and how many matches were replaced. A text replacement may hold `\1` and `\g<name>`. */
  subn(replacement: string | ((match: Match) => string), text: string, count = 0): [string, number] {
    const fill = typeof replacement === "string" ? this.template(replacement) : replacement;
    const matches = this.finditer(text, count);
    let [made, from] = ["", 0];
    for (const match of matches) {
      made += text.slice(from, match.index) + fill(match);
      from = match.index + match[0].length;
    }
    return [made + text.slice(from), matches.length];
  }

  sub(replacement: string | ((match: Match) => string), text: string, count = 0): string {
    return this.subn(replacement, text, count)[0];
  }

  split(text: string, count = 0): (string | null)[] {
    const parts: (string | null)[] = [];
    let from = 0;
    for (const match of this.finditer(text, count)) {
      parts.push(text.slice(from, match.index), ...match.slice(1).map((group) => group ?? null));
      from = match.index + match[0].length;
    }
    return [...parts, text.slice(from)];
  }

  /** Reads a replacement once, and gives what fills it from a match. */
  template(replacement: string): (match: Match) => string {
    const pieces = replacement.split(/(\\(?:g<\w+>|0[0-7]{0,2}|[1-7][0-7]{2}|\d\d?|.?))/s).map((piece, i) => {
      return i % 2 ? this.#templateEscape(piece.slice(1), replacement) : piece;
    });
    return (match) => pieces.map((piece) => (typeof piece === "number" ? (match[piece] ?? "") : piece)).join("");
  }

  /** The text that an escape stands for, or the number of its group. */
  #templateEscape(body: string, replacement: string): string | number {
    const refuse = (why: string): never => {
      throw new UserError(`The replacement ${repr(replacement)} is not valid: \\${body} ${why}.`);
    };
    if (/^(0|\d{3})/.test(body)) return String.fromCharCode(Number.parseInt(body, 8));
    const name = /^g<(\w+)>$/.exec(body)?.[1] ?? /^\d+$/.exec(body)?.[0];
    if (name !== undefined) {
      const group = this.names.get(name) ?? Number(name);
      return group <= this.groups ? group : refuse("refers to a group that is not there");
    }
    return (
      TEMPLATE_ESCAPES[body] ?? (/^[a-zA-Z]?$/.test(body) ? refuse("means nothing; double the backslash") : `\\${body}`)
    );
  }
}

const compiled = new Map<string, PyRegex>();

export function compileRegex(pattern: string, flags = 0): PyRegex {
  const key = `${flags}/${pattern}`;
  let regex = compiled.get(key);
  if (regex) return regex;
  try {
    regex = new PyRegex(pattern, translate(pattern, flags));
  } catch (error) {
    const why = messageOf(error).replace(/^Invalid regular expression: .*: /s, "");
    throw new UserError(`The regular expression ${repr(pattern)} is not valid: ${why}.`);
  }
  if (compiled.size > 2000) compiled.clear();
  compiled.set(key, regex);
  return regex;
}

/** Flags as users write them: a number, a name such as `MULTILINE`, or a list of those. */
export function regexFlags(value: Value | undefined): number {
  let flags = 0;
  for (const flag of asList(value)) {
    const name = str(flag).toUpperCase();
    const byName = Object.hasOwn(RE, name) ? RE[name as keyof typeof RE] : FLAG_LETTERS[name.toLowerCase()];
    const bits = typeof flag === "number" ? flag : byName;
    if (typeof bits !== "number") throw new UserError(`${repr(flag)} is not one of ${Object.keys(RE).join(", ")}.`);
    flags |= bits;
  }
  return flags;
}

export const regexEscape = (text: string): string => text.replace(/[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g, "\\$&");
