// Reads the YAML that nearly all files are written in, some ten times faster than the library does. It never judges:
// at anything else, and at every mistake, it gives up and leaves the whole text to the library.
import { limits } from "../../limits.ts";
import type { Dict, Value } from "../../values/value.ts";
import type { Places } from "../places.ts";
import { ESCAPES, resolvePlain } from "./scalars.ts";

const GIVE_UP = Symbol("not plain YAML");
const [NEWLINE, SPACE, HASH, DASH, COLON] = [10, 32, 35, 45, 58];
const LONGEST_KEY = 1000;

const BLOCK_PLAIN = /(?:[^\s\-?:,[\]{}#&*!|>'"%@`]|-(?=\S))(?:[^\s:]+|:(?=\S)| +(?=[^\s#:]|:\S))*/y;
const FLOW_PLAIN =
  /(?:[^\s\-?:,[\]{}#&*!|>'"%@`]|-(?=[^\s,[\]{}]))(?:[^\s:,[\]{}]+|:(?=[^\s,[\]{}])| +(?=[^\s#:,[\]{}]))*/y;
const SINGLE_QUOTED = /'[^'\n]*(?:''[^'\n]*)*'/y;
const DOUBLE_QUOTED = /"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"/y;
const BLOCK_HEADER = /[|>]-?/y;
const OPENING_MARKER = /^(?: *(?:#[^\n]*)?\n){0,200}--- *\n/;

function unescaped(_whole: string, code: string): string {
  const character = code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : ESCAPES.get(code);
  if (character === undefined) throw GIVE_UP;
  return character;
}

/** Joins the lines of a `>` scalar, none of which is indented further. */
const fold = (text: string): string => text.replace(/(?<=[^\n])\n(\n*)/g, (_, blank: string) => blank || " ");

class Reader {
  private at = 0;
  private line = 1;
  /** The column at which the current block entry starts; -1 at the end of the text. */
  private indent = 0;
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly places: Places | undefined,
  ) {}

  document(): Value {
    const opening = OPENING_MARKER.exec(this.text)?.[0] ?? "";
    this.at = opening.length;
    this.line = opening.split("\n").length;
    this.toContent();
    const value = this.indent < 0 ? null : this.block(-1);
    if (this.indent >= 0) throw GIVE_UP;
    return value;
  }

  /** Skips blanks, and tells how many there were. */
  private spaces(): number {
    const start = this.at;
    while (this.text.charCodeAt(this.at) === SPACE) this.at++;
    return this.at - start;
  }

  private lineEnd(): number {
    const end = this.text.indexOf("\n", this.at);
    return end < 0 ? this.text.length : end;
  }

  private atLineEnd(): boolean {
    const code = this.text.charCodeAt(this.at);
    if (code === HASH) return this.at === 0 || this.isBlank(this.at - 1);
    return code === NEWLINE || this.at >= this.text.length;
  }

  private isBlank(at: number): boolean {
    const code = this.text.charCodeAt(at);
    return code === SPACE || code === NEWLINE || at >= this.text.length;
  }

  private atIndicator(code: number): boolean {
    return this.text.charCodeAt(this.at) === code && this.isBlank(this.at + 1);
  }

  /** From the start of a line, goes to the first character that is not blank or a comment. */
  private toContent(): void {
    for (this.indent = this.spaces(); this.atLineEnd(); this.indent = this.spaces()) {
      if (this.at >= this.text.length) {
        this.indent = -1;
        return;
      }
      this.at = this.lineEnd() + 1;
      this.line++;
    }
    if (this.indent === 0 && (this.text.startsWith("---", this.at) || this.text.startsWith("...", this.at))) {
      throw GIVE_UP;
    }
  }

  private finishLine(): void {
    this.spaces();
    if (!this.atLineEnd()) throw GIVE_UP;
    this.toContent();
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) throw GIVE_UP;
    const taken = this.text.slice(this.at, pattern.lastIndex);
    this.at = pattern.lastIndex;
    return taken;
  }

  private scalar(plain: RegExp): Value {
    const first = this.text[this.at];
    if (first === "'") return this.take(SINGLE_QUOTED).slice(1, -1).replaceAll("''", "'");
    if (first !== '"') return resolvePlain(this.take(plain));
    const body = this.take(DOUBLE_QUOTED).slice(1, -1);
    return body.includes("\\") ? body.replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/gs, unescaped) : body;
  }

  private put(made: Dict, key: Value, value: Value, line: number): void {
    if (made.has(key) || key === "<<") throw GIVE_UP;
    made.set(key, value);
    this.places?.record(made, key, line);
  }

  /** Any value that starts a line or follows a dash, inside a collection at column `parent`. */
  private block(parent: number): Value {
    if (++this.depth >= limits.max_yaml_depth / 2) throw GIVE_UP;
    const value = this.atIndicator(DASH) ? this.sequence() : this.mappingOrInline(parent);
    this.depth--;
    return value;
  }

  private mappingOrInline(parent: number): Value {
    const start = this.at;
    if ("[{|>".includes(this.text.charAt(start))) return this.inline(parent);
    const first = this.scalar(BLOCK_PLAIN);
    if (this.colon(start)) return this.mapping(first);
    this.finishLine();
    return first;
  }

  /** Takes the colon, if one follows the key that began at `start`. */
  private colon(start: number): boolean {
    this.spaces();
    if (!this.atIndicator(COLON) || this.at - start > LONGEST_KEY) return false;
    this.at++;
    return true;
  }

  private mapping(firstKey: Value): Dict {
    const column = this.indent;
    const made: Dict = new Map();
    for (let key = firstKey; ; ) {
      const line = this.line;
      this.spaces();
      this.put(made, key, this.atLineEnd() ? this.below(column, true) : this.inline(column), line);
      if (this.indent < column) return made;
      const start = this.at;
      key = this.scalar(BLOCK_PLAIN);
      if (this.indent > column || !this.colon(start)) throw GIVE_UP;
    }
  }

  private sequence(): Value[] {
    const column = this.indent;
    const made: Value[] = [];
    while (this.indent === column && this.atIndicator(DASH)) {
      this.places?.record(made, made.length, this.line);
      this.at++;
      this.indent += 1 + this.spaces();
      made.push(this.atLineEnd() ? this.below(column, false) : this.block(column));
    }
    if (this.indent > column) throw GIVE_UP;
    return made;
  }

  /** The value on the lines after a key or a dash. A key's list may be level with it. */
  private below(column: number, afterKey: boolean): Value {
    this.toContent();
    const isLevelList = afterKey && this.indent === column && this.atIndicator(DASH);
    return this.indent > column || isLevelList ? this.block(column) : null;
  }

  private inline(parent: number): Value {
    const first = this.text[this.at];
    if (first === "|" || first === ">") return this.blockScalar(parent);
    const value = first === "[" || first === "{" ? this.flow() : this.scalar(BLOCK_PLAIN);
    this.finishLine();
    return value;
  }

  private blockScalar(parent: number): string {
    const header = this.take(BLOCK_HEADER);
    this.spaces();
    if (parent < 0 || !this.atLineEnd()) throw GIVE_UP;
    this.at = this.lineEnd() + 1;
    this.line++;
    const body = this.blockLines(parent)
      .join("\n")
      .replace(/(?<!\n)\n+$/, "");
    if (!/[^ \n]$/.test(body.slice(body.lastIndexOf("\n") + 1).trimEnd())) throw GIVE_UP;
    if (header[0] === ">" && /^[ \t]/m.test(body)) throw GIVE_UP;
    this.toContent();
    return (header[0] === ">" ? fold(body) : body) + (header.length > 1 ? "" : "\n");
  }

  private blockLines(parent: number): string[] {
    const lines: string[] = [];
    let [margin, deepestBlank] = [0, 0];
    for (; this.at < this.text.length; this.line++) {
      const [start, blanks, end] = [this.at, this.spaces(), this.lineEnd()];
      if (this.at === end) deepestBlank = Math.max(deepestBlank, blanks);
      else if (!margin && (blanks <= parent || blanks < deepestBlank || this.text[this.at] === "\t")) throw GIVE_UP;
      else if (!margin) margin = blanks;
      else if (blanks < margin) {
        this.at = start;
        break;
      }
      if (end === this.text.length) throw GIVE_UP;
      lines.push(margin ? this.text.slice(start + margin, end) : "");
      this.at = end + 1;
    }
    return lines;
  }

  private flowSpaces(): void {
    this.spaces();
    if (this.atLineEnd()) this.toContent();
  }

  private flow(): Value {
    const opening = this.text[this.at];
    if (opening !== "[" && opening !== "{") return this.scalar(FLOW_PLAIN);
    if (++this.depth >= limits.max_yaml_depth / 2) throw GIVE_UP;
    const [made, closing] = opening === "[" ? [[] as Value[], "]"] : [new Map() as Dict, "}"];
    this.at++;
    for (this.flowSpaces(); this.text[this.at] !== closing; this.flowSpaces()) {
      if (Array.isArray(made)) {
        this.places?.record(made, made.length, this.line);
        made.push(this.flow());
      } else this.flowPair(made);
      this.flowSpaces();
      if (this.text[this.at] === ",") this.at++;
      else if (this.text[this.at] !== closing) throw GIVE_UP;
    }
    this.at++;
    this.depth--;
    return made;
  }

  private flowPair(made: Dict): void {
    const line = this.line;
    const key = this.scalar(FLOW_PLAIN);
    if (this.text.charCodeAt(this.at++) !== COLON) throw GIVE_UP;
    this.flowSpaces();
    this.put(made, key, this.flow(), line);
  }
}

/** The value of a text whose lines end in LF, or undefined if it needs the library. */
export function readFast(text: string, places?: Places): Value | undefined {
  try {
    return new Reader(text, places).document();
  } catch (error) {
    // A scalar of a million words overflows the stack of a pattern.
    if (error === GIVE_UP || error instanceof RangeError) return undefined;
    throw error;
  }
}
