// Rewrites a pattern of Python's `re` as a JavaScript one, to be compiled with the `u` flag and never with `m` or `s`.

/** Python's flag values. */
export const RE = { IGNORECASE: 2, LOCALE: 4, MULTILINE: 8, DOTALL: 16, UNICODE: 32, VERBOSE: 64, ASCII: 256 } as const;

export const FLAG_LETTERS: Readonly<Record<string, number>> = { i: 2, L: 4, m: 8, s: 16, u: 32, x: 64, a: 256 };

export interface Translated {
  readonly source: string;
  readonly ignoreCase: boolean;
  readonly groups: number;
  readonly names: ReadonlyMap<string, number>;
  /** A match from one place of a text takes at most `factor * (length + 2) ** degree` steps. */
  readonly cost: { readonly factor: number; readonly degree: number };
}

const CONTROLS: Readonly<Record<string, string>> = { a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const UNICODE_SETS: Readonly<Record<string, string>> = { d: "\\p{Nd}", w: "\\p{L}\\p{N}_", s: "\\s\\x1c-\\x1f\\x85" };
const ASCII_SETS: Readonly<Record<string, string>> = { d: "0-9", w: "A-Za-z0-9_", s: " \\t-\\r" };

/** Matches anywhere. V8 heeds a time-out when it backtracks over this, and never in a plain chain such as `a?a?a?`. */
const CHECKPOINT = "(?=)";

const literal = (character: string): string =>
  /\w/.test(character) ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`;

const flagsOf = (letters = ""): number => [...letters].reduce((all, one) => all | (FLAG_LETTERS[one] ?? 0), 0);

class Translator {
  #at = 0;
  #flags: number;
  /** The flags to go back to at the end of each open group. */
  readonly #open: number[] = [];
  readonly ignoreCase: boolean;
  readonly names = new Map<string, number>();
  groups = 0;
  readonly cost = { factor: 1, degree: 0 };
  #isAfterGroup = false;

  constructor(
    private readonly pattern: string,
    flags: number,
  ) {
    this.#flags = flags;
    for (let found = this.#take(/\(\?([aiLmsux]+)\)/y); found; found = this.#take(/\(\?([aiLmsux]+)\)/y)) {
      this.#flags |= flagsOf(found[1]);
    }
    this.ignoreCase = this.#has(RE.IGNORECASE);
  }

  #has(flag: number): boolean {
    return (this.#flags & flag) !== 0;
  }

  #take(regex: RegExp): RegExpExecArray | null {
    regex.lastIndex = this.#at;
    const found = regex.exec(this.pattern);
    if (found) this.#at = regex.lastIndex;
    return found;
  }

  #character(whenNone: string): string {
    const found = this.#take(/./suy);
    if (!found) throw new SyntaxError(whenNone);
    return found[0];
  }

  translate(): string {
    let source = "";
    while (this.#at < this.pattern.length) source += this.#piece();
    if (this.#open.length) throw new SyntaxError("a ( is not closed");
    return source;
  }

  #piece(): string {
    if (this.#has(RE.VERBOSE) && this.#take(/\s+|#[^\n]*/y)) return "";
    if (this.#take(/\(\?#[^)]*\)/y)) return "";
    const repeat = this.#take(/(?:[*+?]|\{(?:\d+|\d*,\d*)\})([?+]?)/y);
    if (repeat?.[1] === "+") throw new SyntaxError("possessive repeats are not supported");
    if (repeat) return this.#repeat(repeat[0]);
    const character = this.#character("");
    this.#isAfterGroup = character === ")";
    switch (character) {
      case "\\":
        return this.#escape();
      case "[":
        return this.#set();
      case "(":
        return this.#group();
      case ")":
        if (!this.#open.length) throw new SyntaxError("a ) closes nothing");
        this.#flags = this.#open.pop() ?? 0;
        return ")";
      case "|":
        this.cost.factor *= 2;
        return `${CHECKPOINT}|`;
      case ".":
        return this.#has(RE.DOTALL) ? "[^]" : "[^\\n]";
      case "^":
        return this.#has(RE.MULTILINE) ? "(?<![^\\n])" : "^";
      case "$":
        return this.#has(RE.MULTILINE) ? "(?![^\\n])" : "(?=\\n?$)";
      default:
        return this.#foldsHere() ? `[${this.#range(character, character)}]` : literal(character);
    }
  }

  #repeat(written: string): string {
    if (written.startsWith("?")) this.cost.factor *= 2;
    else if (this.#isAfterGroup) this.cost.factor = Number.POSITIVE_INFINITY;
    else this.cost.degree += 1;
    return written.replace("{,", "{0,") + CHECKPOINT;
  }

  /** Inside `(?i:...)`, which this JavaScript lacks. */
  #foldsHere(): boolean {
    return this.#has(RE.IGNORECASE) && !this.ignoreCase;
  }

  #range(from: string, to: string): string {
    const ends = [[from, to]];
    if (this.#foldsHere()) ends.push([from.toLowerCase(), to.toLowerCase()], [from.toUpperCase(), to.toUpperCase()]);
    return ends.map(([a = "", b = ""]) => (a === b ? literal(a) : `${literal(a)}-${literal(b)}`)).join("");
  }

  #group(): string {
    const reference = this.#take(/\?P=(\w+)\)/y);
    if (reference) return this.#reference(this.names.get(reference[1] ?? "") ?? Number.POSITIVE_INFINITY);
    this.#open.push(this.#flags);
    const look = this.#take(/\?<?[=!]/y);
    if (look) return `(${look[0]}`;
    const scoped = this.#take(/\?([aiLmsux]*)(?:-([msx]+))?:/y);
    if (scoped) {
      this.#flags = (this.#flags | flagsOf(scoped[1])) & ~flagsOf(scoped[2]);
      return "(?:";
    }
    const named = this.#take(/\?P<(\w+)>/y);
    const other = this.#take(/\?.?/y);
    if (other) throw new SyntaxError(`(${other[0]} is not supported here`);
    this.groups += 1;
    if (named) this.names.set(named[1] ?? "", this.groups);
    return "(";
  }

  #reference(group: number): string {
    if (group > this.groups) throw new SyntaxError("it refers to a group that is not there");
    this.cost.factor = Number.POSITIVE_INFINITY;
    return `(?:\\${group})`;
  }

  #members(letter: string): string {
    return (this.#has(RE.ASCII) ? ASCII_SETS : UNICODE_SETS)[letter.toLowerCase()] ?? "";
  }

  #escape(): string {
    const word = `[${this.#members("w")}]`;
    const letter = this.#take(/[AZbBdDwWsS]/y)?.[0];
    if (letter === "A") return "^";
    if (letter === "Z") return "$";
    if (letter === "b") return `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
    if (letter === "B") return `(?:(?<=${word})(?=${word})|(?<!${word})(?!${word}))`;
    if (letter) return `[${letter < "a" ? "^" : ""}${this.#members(letter)}]`;
    const reference = this.#take(/(?![0-7]{3})[1-9]\d?/y);
    return reference ? this.#reference(Number(reference[0])) : literal(this.#escaped());
  }

  #escaped(): string {
    const hex = this.#take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y);
    const code = hex && Number.parseInt(hex[0].slice(1), 16);
    if (code && code > 0x10ffff) throw new SyntaxError(`\\${hex[0]} is no character`);
    if (code !== null) return String.fromCodePoint(code);
    const octal = this.#take(/[0-7]{1,3}/y);
    if (octal) return String.fromCodePoint(Number.parseInt(octal[0], 8));
    const character = this.#character("it ends in a backslash");
    if (/[a-zA-Z]/.test(character) && !CONTROLS[character]) throw new SyntaxError(`\\${character} means nothing`);
    return CONTROLS[character] ?? character;
  }

  #member(): string {
    const character = this.#character("a [ is not closed");
    if (character !== "\\") return character;
    return this.#take(/b/y) ? "\b" : this.#escaped();
  }

  #set(): string {
    const negated = this.#take(/\^/y) !== null;
    const complements: string[] = [];
    let members = "";
    for (let first = true; first || !this.#take(/\]/y); first = false) {
      const letter = this.#take(/\\([dDwWsS])/y)?.[1];
      if (letter && letter < "a") complements.push(`[^${this.#members(letter)}]`);
      else if (letter) members += this.#members(letter);
      else {
        const from = this.#member();
        members += this.#range(from, this.#take(/-(?!\])/y) ? this.#member() : from);
      }
    }
    if (!complements.length) return `[${negated ? "^" : ""}${members}]`;
    // Each character is taken once, by one branch, so that a repeat of this does not backtrack twice over.
    return `(?:(?${negated ? "!" : "="}[${members}]|${complements.join("|")})[^])`;
  }
}

/** Throws a SyntaxError that says what is wrong. */
export function translate(pattern: string, flags: number): Translated {
  const translator = new Translator(pattern, flags);
  const source = translator.translate();
  const { ignoreCase, groups, names, cost } = translator;
  return { source, ignoreCase, groups, names, cost: { ...cost, factor: cost.factor * pattern.length } };
}
