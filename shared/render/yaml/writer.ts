// The text of a dump. Where lines break decides whether a managed file counts as changed, so it is libyaml's choice.
import { escapeCharacter } from "./quote.ts";

export const BREAK = /[\n\r\x85\u2028\u2029]/;

export class Writer {
  text = "";
  column = 0;
  /** The indentation that a new line gets; -1 outside any collection. */
  margin = -1;
  /** Whether the line ends in a blank, or in something that needs none after it. */
  private spaced = true;
  /** Whether the line holds only indentation and dashes so far. */
  onlyIndented = true;

  constructor(readonly width: number) {}

  private put(text: string): void {
    this.text += text;
    this.column += text.length;
  }

  private newLine(): void {
    this.text += "\n";
    this.column = 0;
  }

  indent(): void {
    const margin = Math.max(this.margin, 0);
    if (!this.onlyIndented || this.column > margin || (this.column === margin && !this.spaced)) this.newLine();
    this.put(" ".repeat(margin - this.column));
    this.spaced = true;
    this.onlyIndented = true;
  }

  /** `word` wants a blank before it, `close` none; `open` wants none after it; `entry` counts as indentation. */
  mark(text: string, kind: "word" | "open" | "close" | "entry"): void {
    this.put(kind === "close" || this.spaced ? text : ` ${text}`);
    this.spaced = kind === "open";
    this.onlyIndented &&= kind === "entry";
  }

  private mayFoldAt(text: string, at: number): boolean {
    return this.column > this.width && at > 0 && at < text.length - 1 && text[at - 1] !== " ";
  }

  private fold(): void {
    this.onlyIndented = false;
    this.indent();
  }

  /** The body of a plain or single-quoted scalar. */
  private flowing(text: string, mayFold: boolean): void {
    if (!BREAK.test(text) && (!mayFold || this.column + text.length <= this.width)) {
      this.put(text);
      return;
    }
    for (const { 0: piece, index } of text.matchAll(/ |[\n\u2028\u2029]+|[^ \n\u2028\u2029]+/g)) {
      if (BREAK.test(piece)) {
        this.text += piece.startsWith("\n") ? `\n${piece}` : piece;
        this.column = 0;
        this.put(" ".repeat(Math.max(this.margin, 0)));
      } else if (piece === " " && mayFold && this.mayFoldAt(text, index) && text[index + 1] !== " ") this.fold();
      else this.put(piece);
    }
  }

  plain(text: string, mayFold: boolean): void {
    this.mark("", "word");
    this.flowing(text, mayFold);
    this.mark("", "close");
  }

  singleQuoted(text: string, mayFold: boolean): void {
    this.mark("'", "word");
    this.flowing(text.replaceAll("'", "''"), mayFold);
    this.mark("'", "close");
  }

  doubleQuoted(text: string, mayFold: boolean, unprintable: RegExp): void {
    this.mark('"', "word");
    let at = 0;
    for (const character of text) {
      if (character === " " && mayFold && this.mayFoldAt(text, at)) {
        this.fold();
        if (text[at + 1] === " ") this.put("\\");
      } else if (unprintable.test(character) || BREAK.test(character) || '"\\'.includes(character)) {
        this.put(escapeCharacter(character));
      } else this.put(character);
      at += character.length;
    }
    this.mark('"', "close");
  }

  /** A `|` scalar of whole lines, none of them blank or indented. */
  literal(text: string): void {
    this.mark("|", "word");
    for (const line of text.trimEnd().split("\n")) {
      this.fold();
      this.put(line);
    }
    this.newLine();
    this.spaced = true;
  }
}
