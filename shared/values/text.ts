// Text as Python measures it: in characters, where JavaScript counts UTF-16 units.
import { UserError } from "../errors.ts";

const MAX_WIDTH = 2 ** 27;

/** Something to index and measure by character. Most text serves as it is. */
export const characters = (text: string): string | string[] => (/[\ud800-\udfff]/.test(text) ? [...text] : text);

/** Pads to a width: `<` keeps the text on the left, `>` on the right, `^` in the middle with any odd fill after it. */
export function align(text: string, width: number, side: string, fill = " "): string {
  if (width > MAX_WIDTH) throw new UserError(`A width of ${width} is too large.`);
  const spare = Math.max(width - characters(text).length, 0);
  const before = side === "<" ? 0 : side === "^" ? Math.floor(spare / 2) : spare;
  return fill.repeat(before) + text + fill.repeat(spare - before);
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at these too
const LINE_BREAK = /(\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029])/;

/** Python's `str.splitlines`. */
export function splitLines(text: string, keepEnds = false): string[] {
  const parts = text.split(LINE_BREAK);
  if (parts.at(-1) === "") parts.pop();
  return parts.flatMap((part, i) => (i % 2 ? [] : part + (keepEnds ? (parts[i + 1] ?? "") : "")));
}
