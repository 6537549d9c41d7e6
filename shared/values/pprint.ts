// Python's `pprint.pformat`: keys sorted, and whatever is too wide for a line spread over several.
import { repr, str } from "./repr.ts";
import { type Dict, isDict, isList, numeric, Tuple, tuple, type Value } from "./value.ts";

/** A dict's entries by key: as numbers if all keys are, else as text. */
export function sortedEntries(dict: Dict): [Value, Value][] {
  const allNumbers = [...dict.keys()].every((key) => numeric(key) !== undefined);
  const rank = (key: Value): string | number | bigint => (allNumbers ? (numeric(key) ?? 0) : str(key));
  return [...dict].sort(([a], [b]) => (rank(a) < rank(b) ? -1 : rank(a) > rank(b) ? 1 : 0));
}

function sorted(value: Value): Value {
  if (isDict(value)) return new Map(sortedEntries(value).map(([key, item]) => [key, sorted(item)]));
  if (!isList(value)) return value;
  return value instanceof Tuple ? tuple(value.map(sorted)) : value.map(sorted);
}

/** Cuts text after line breaks and between words. The last piece must leave `reserved` columns free. */
function pieces(text: string, room: number, reserved: number): string[] {
  const found: string[] = [];
  const words = text.match(/\S*[^\S\n]*\n|\S*[^\S\n]+|\S+/g) ?? [];
  let piece = "";
  for (const [i, word] of words.entries()) {
    const fits = repr(piece + word).length <= room - (i === words.length - 1 ? reserved : 0);
    if (piece && (!fits || piece.endsWith("\n"))) {
      found.push(piece);
      piece = "";
    }
    piece += word;
  }
  return [...found, piece];
}

export function pformat(data: Value, { indent = 1, width = 80, sort = true } = {}): string {
  /** `reserved` is the width of what follows the value on its last line. */
  function write(value: Value, column: number, reserved: number, outermost = false): string {
    const flat = repr(value);
    if (flat.length <= width - column - reserved) return flat;
    if (typeof value === "string") {
      const bracket = outermost ? 1 : 0;
      const parts = pieces(value, width - column - bracket, reserved + bracket).map((part) => repr(part));
      const text = parts.join(`\n${" ".repeat(column + bracket)}`);
      return outermost && parts.length > 1 ? `(${text})` : text;
    }
    if (!isList(value) && !isDict(value)) return flat;
    const close = value instanceof Tuple && value.length === 1 ? ",)" : flat.slice(-1);
    const entries = isDict(value)
      ? [...value].map(([key, item]) => ({ label: `${repr(key)}: `, item }))
      : value.map((item) => ({ label: "", item }));
    const inner = column + indent;
    const items = entries.map(
      ({ label, item }, i) =>
        label + write(item, inner + label.length, i === entries.length - 1 ? reserved + close.length : 1),
    );
    return flat.charAt(0).padEnd(indent) + items.join(`,\n${" ".repeat(inner)}`) + close;
  }
  return write(sort ? sorted(data) : data, 0, 0, true);
}
