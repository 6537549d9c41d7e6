// Splits a template into text and the tokens of its tags, and applies whitespace control.
import { UserError } from "../../errors.ts";
import { regexEscape } from "../../values/regex.ts";
import { type Float, float, int } from "../../values/value.ts";
import type { Settings } from "./settings.ts";

export interface Token {
  readonly type: "text" | "print" | "tag" | "close" | "name" | "mark" | "string" | "number" | "end";
  readonly text: string;
  readonly line: number;
  readonly number?: number | bigint | Float;
}

export interface Source {
  readonly text: string;
  readonly settings: Settings;
  /** The number of its `#jinja2:` line, which is no part of the output. */
  readonly header?: number;
}

type Opening = "raw" | "comment" | "tag" | "print" | "lineTag" | "lineComment";

interface Patterns {
  /** Two groups for each opening: all of it, and its `-` or `+`. */
  readonly open: RegExp;
  readonly openings: readonly Opening[];
  readonly close: Readonly<Record<Opening, RegExp>>;
}

const DIGITS = String.raw`\d+(?:_\d+)*`;
const INSIDE = new RegExp(
  [
    String.raw`(\s+)`,
    String.raw`((?<!\.)${DIGITS}(?:(?:\.${DIGITS})?[eE][+-]?${DIGITS}|\.${DIGITS}))`,
    String.raw`(0[bB](?:_?[01])+|0[oO](?:_?[0-7])+|0[xX](?:_?[\da-fA-F])+|[1-9](?:_?\d)*|0(?:_?0)*)`,
    String.raw`([_\p{XID_Start}]\p{XID_Continue}*)`,
    String.raw`('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")`,
    String.raw`//|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,;]`,
  ].join("|"),
  "suy",
);
const CLOSERS = new Map(Object.entries({ "(": ")", "[": "]", "{": "}" }));
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;
const ESCAPES = new Map(
  Object.entries({
    a: "\x07",
    b: "\b",
    f: "\f",
    n: "\n",
    r: "\r",
    t: "\t",
    v: "\v",
    "\n": "",
    "\\": "\\",
    "'": "'",
    '"': '"',
  }),
);

const patternsOf = new WeakMap<Settings, Patterns>();

function makePatterns(settings: Settings): Patterns {
  const blockStart = regexEscape(settings.block_start_string);
  const blockEnd = regexEscape(settings.block_end_string);
  const printEnd = regexEscape(settings.variable_end_string);
  const ending = (end: string): string => `(?:\\+${end}|-${end}\\s*|${end}${settings.trim_blocks ? "\\n?" : ""})`;
  const starts: [Opening, string, string][] = [
    ["print", settings.variable_start_string, ""],
    ["lineTag", settings.line_statement_prefix, "(?<![^\\n])[ \\t\\v]*"],
    ["lineComment", settings.line_comment_prefix, "(?<![^\\S\\n])[^\\S\\n]*"],
    ["comment", settings.comment_start_string, ""],
    ["tag", settings.block_start_string, ""],
  ];
  const used = starts.filter(([, start]) => start).sort((a, b) => b[1].length - a[1].length);
  const raw = `(${blockStart}([-+]?)\\s*raw\\s*(?:-${blockEnd}\\s*|${blockEnd}))`;
  const others = used.map(([, start, before]) => `(${before}${regexEscape(start)}([-+]?))`);
  return {
    open: new RegExp([raw, ...others].join("|"), "g"),
    openings: ["raw", ...used.map(([opening]) => opening)],
    close: {
      raw: new RegExp(`${blockStart}([-+]?)\\s*endraw\\s*${ending(blockEnd)}`, "g"),
      comment: new RegExp(ending(regexEscape(settings.comment_end_string)), "g"),
      lineComment: /(?=\n)|$/g,
      tag: new RegExp(ending(blockEnd), "y"),
      print: new RegExp(`-${printEnd}\\s*|${printEnd}`, "y"),
      lineTag: /\s*(?:\n|$)/y,
    },
  };
}

class Lexer {
  readonly tokens: Token[] = [];
  #at = 0;
  #line = 1;
  #nextBreak: number;

  constructor(
    readonly source: string,
    readonly file: string,
    readonly settings: Settings,
    readonly patterns: Patterns,
  ) {
    this.#nextBreak = source.indexOf("\n");
  }

  read(header = 0): Token[] {
    if (header === 2) this.#text(this.#nextBreak + 1, "", false);
    if (header) this.#moveTo(this.#nextBreak + 1 || this.source.length);
    for (let open = this.#find(this.patterns.open); open; open = this.#find(this.patterns.open)) {
      let group = 1;
      while (open[group] === undefined) group += 2;
      const opening = this.patterns.openings[group >> 1] as Opening;
      this.#text(open.index, open[group + 1], opening !== "print");
      const line = this.#line;
      this.#moveTo(open.index + open[0].length);
      if (opening === "print" || opening === "tag" || opening === "lineTag") this.#tag(opening, line);
      else this.#skip(opening, line);
    }
    this.#text(this.source.length, "", false);
    this.#add("end", "");
    return this.tokens;
  }

  #fail(reason: string, line = this.#line): never {
    throw new UserError(reason, { file: this.file, line });
  }

  #find(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    return pattern.exec(this.source);
  }

  #moveTo(position: number): void {
    for (; this.#nextBreak >= 0 && this.#nextBreak < position; this.#line++) {
      this.#nextBreak = this.source.indexOf("\n", this.#nextBreak + 1);
    }
    this.#at = position;
  }

  #add(type: Token["type"], text: string, number?: Token["number"]): void {
    this.tokens.push({ type, text, line: this.#line, number });
  }

  #withNewlines(text: string): string {
    return this.settings.newline_sequence === "\n" ? text : text.replaceAll("\n", this.settings.newline_sequence);
  }

  /** The text up to a tag that begins with `sign`. */
  #text(end: number, sign: string | undefined, beforeBlock: boolean): void {
    let text = this.source.slice(this.#at, end);
    if (sign === "-") text = text.trimEnd();
    else if (sign !== "+" && beforeBlock && this.settings.lstrip_blocks) {
      const start = text.lastIndexOf("\n") + 1;
      const atLineStart = start > 0 || this.#at === 0 || this.source[this.#at - 1] === "\n";
      if (atLineStart && !text.slice(start).trim()) text = text.slice(0, start);
    }
    if (text) this.#add("text", this.#withNewlines(text));
    this.#moveTo(end);
  }

  #skip(opening: Opening, line: number): void {
    const wanted = opening === "raw" ? "endraw" : this.settings.comment_end_string;
    const close = this.#find(this.patterns.close[opening]) ?? this.#fail(`The '${wanted}' for this is missing.`, line);
    if (opening === "raw") this.#text(close.index, close[1], true);
    this.#moveTo(close.index + close[0].length);
  }

  #tag(opening: Opening, line: number): void {
    this.#add(opening === "print" ? "print" : "tag", "");
    const wanted: string[] = [];
    for (;;) {
      const close = wanted.length ? null : this.#find(this.patterns.close[opening]);
      if (close) {
        this.#add("close", close[0].trim());
        this.#moveTo(this.#at + close[0].length);
        return;
      }
      if (this.#at === this.source.length) {
        const end = opening === "print" ? this.settings.variable_end_string : this.settings.block_end_string;
        this.#fail(`The tag that starts here lacks its '${wanted.pop() ?? end}'.`, line);
      }
      this.#token(wanted);
    }
  }

  /** `wanted` holds the closing brackets that are still due. */
  #token(wanted: string[]): void {
    const [text, blank, real, whole, name, quoted] = this.#find(INSIDE) ?? this.#stray();
    if (real) this.#add("number", text, float(Number(real.replaceAll("_", ""))));
    else if (whole) this.#add("number", text, int(BigInt(whole.replaceAll("_", ""))));
    else if (name) this.#add("name", name);
    else if (quoted) this.#add("string", this.#unquote(quoted));
    else if (!blank) {
      const closer = CLOSERS.get(text);
      if (closer) wanted.push(closer);
      else if (")]}".includes(text)) {
        const due = wanted.pop();
        if (due !== text) this.#fail(due ? `Expected '${due}', not '${text}'.` : `This '${text}' closes nothing.`);
      }
      this.#add("mark", text);
    }
    this.#moveTo(this.#at + text.length);
  }

  #stray(): never {
    const [character] = this.source.slice(this.#at, this.#at + 2);
    const isQuote = character === "'" || character === '"';
    return this.#fail(isQuote ? `This ${character} is never closed.` : `'${character}' has no meaning inside a tag.`);
  }

  #unquote(quoted: string): string {
    return this.#withNewlines(quoted.slice(1, -1)).replace(ESCAPE, (all, octal, byte, unit, point, letter) => {
      if (!letter) return String.fromCodePoint(Number.parseInt(octal ?? byte ?? unit ?? point, octal ? 8 : 16));
      if ("xuUN".includes(letter))
        this.#fail(`'${all}' starts an escape that cannot be read. Write \\\\ for a backslash.`);
      return ESCAPES.get(letter) ?? all;
    });
  }
}

export function tokenize({ text, settings, header }: Source, file: string): Token[] {
  const patterns = patternsOf.get(settings) ?? makePatterns(settings);
  patternsOf.set(settings, patterns);
  const clean = text.replace(/\r\n?/g, "\n");
  const kept = !settings.keep_trailing_newline && clean.endsWith("\n") ? clean.slice(0, -1) : clean;
  return new Lexer(kept, file, settings, patterns).read(header);
}
