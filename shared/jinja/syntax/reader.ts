import { type Place, UserError } from "../../errors.ts";
import type { Token } from "./lexer.ts";

function describe({ type, text }: Token): string {
  if (type === "close") return "the end of the tag";
  if (type === "end") return "the end of the template";
  return type === "string" ? `the string '${text}'` : `'${text}'`;
}

/** A cursor over tokens. */
export class Reader {
  #at = 0;

  constructor(
    readonly tokens: readonly Token[],
    readonly file: string,
  ) {}

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.#at + ahead, this.tokens.length - 1)] as Token;
  }

  next(): Token {
    const token = this.peek();
    this.#at++;
    return token;
  }

  get place(): Place {
    return { file: this.file, line: this.peek().line };
  }

  /** Whether a given word or mark comes. */
  sees(word: string, ahead = 0): boolean {
    const { type, text } = this.peek(ahead);
    return text === word && (type === "name" || type === "mark");
  }

  take(word: string): boolean {
    const found = this.sees(word);
    if (found) this.#at++;
    return found;
  }

  takeAny(words: readonly string[]): string | undefined {
    return words.find((word) => this.take(word));
  }

  expect(word: string): void {
    if (!this.take(word)) this.unexpected(`'${word}'`);
  }

  name(): string {
    return this.peek().type === "name" ? this.next().text : this.unexpected("a name");
  }

  get atClose(): boolean {
    return this.peek().type === "close";
  }

  close(): void {
    if (!this.atClose) this.unexpected("the end of the tag");
    this.#at++;
  }

  /** Items between commas, through the closing bracket. */
  listed<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.take(closer)) {
      items.push(item());
      if (!this.take(",") && !this.sees(closer)) this.unexpected(`',' or '${closer}'`);
    }
    return items;
  }

  unexpected(wanted: string): never {
    const nested = this.sees("{") && this.sees("{", 1) ? " Inside a tag, names need no braces." : "";
    return this.fail(`Expected ${wanted}, not ${describe(this.peek())}.${nested}`);
  }

  fail(reason: string, place = this.place): never {
    throw new UserError(reason, place);
  }
}
