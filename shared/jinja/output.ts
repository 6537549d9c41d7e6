// Rendered text that remembers where each piece came from.

import { type Place, UserError } from "../errors.ts";
import { limits, MIB } from "../limits.ts";
import { reserveItems } from "./memory.ts";

/** The most items in any list, that a template may make. */
export const MAX_ITEMS = 2 ** 24;

/** The size is a text's, unless the most `items` are given. */
export function checkSize(size: number, items?: number): void {
  const limit = items ?? limits.max_template_output * MIB;
  if (size <= limit) return;
  throw new UserError(
    `The result would be too large: the limit is ${limit} ${items ? "items" : "characters (max_template_output)"}.`,
  );
}

/** Before a list is made. */
export function checkItems(count: number): void {
  checkSize(count, MAX_ITEMS);
  reserveItems(count);
}

/** Where a piece was written. The lines of a `literal` one follow the template's. */
export interface Mark extends Place {
  readonly literal?: boolean;
}

/** The index of the last of the rising `numbers` that is not above `wanted`. */
function indexAt(numbers: readonly number[], wanted: number): number {
  let [low, high] = [0, numbers.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((numbers[middle] as number) <= wanted) low = middle;
    else high = middle - 1;
  }
  return low;
}

export class Output {
  text = "";
  readonly #starts: number[] = [];
  readonly #sources: (Mark | Output)[] = [];
  #lineStarts?: number[];

  /** `start` stands for it while it is empty. */
  constructor(readonly start: Place) {}

  write(text: string, source: Mark | Output): void {
    if (!text) return;
    this.#starts.push(this.text.length);
    this.#sources.push(source);
    this.text += text;
    checkSize(this.text.length);
    checkSize(this.#starts.length, MAX_ITEMS);
  }

  /** Where the first visible character of a line came from. Ask only when all is written. */
  origin(line: number): Place {
    let offset = this.#lines()[line - 1] ?? this.text.length;
    while (this.text[offset] === " " || this.text[offset] === "\t") offset++;
    return this.#placeAt(offset);
  }

  /** Two outputs with the same text and the same items here have the same origins. */
  trail(): unknown[] {
    const trail: unknown[] = this.#starts.slice();
    for (const source of this.#sources) trail.push(source instanceof Output ? [source.text, source.trail()] : source);
    return trail;
  }

  #lines(): number[] {
    this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    return this.#lineStarts;
  }

  #placeAt(offset: number): Place {
    const index = indexAt(this.#starts, offset);
    const start = this.#starts[index] ?? 0;
    const source: Mark | Output = this.#sources[index] ?? this.start;
    if (source instanceof Output) return source.#placeAt(offset - start);
    const below = source.literal ? indexAt(this.#lines(), offset) - indexAt(this.#lines(), start) : 0;
    return { file: source.file, line: (source.line ?? 1) + below };
  }
}
