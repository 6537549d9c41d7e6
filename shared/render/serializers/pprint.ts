// Python's `pprint.pformat`: a value's repr, broken over lines where it is too wide.
import { repr } from "../../values/repr.ts";
import { isDict, isList, Tuple, tuple, type Value } from "../../values/value.ts";
import { sortedEntries } from "../yaml/dump.ts";

export interface PrettyOptions {
  readonly indent?: number;
  readonly width?: number;
  readonly sort?: boolean;
}

function withSortedKeys(value: Value): Value {
  if (isDict(value)) return new Map(sortedEntries(value).map(([key, item]) => [key, withSortedKeys(item)]));
  if (!isList(value)) return value;
  return value instanceof Tuple ? tuple(value.map(withSortedKeys)) : value.map(withSortedKeys);
}

/** Cuts a text after line ends and blanks. `trailing` is what must still fit after the last piece. */
function pieces(text: string, room: number, trailing: number): string[] {
  const lines = text.match(/.*(?:\r\n|[\n\r\u2028\u2029])|.+/g) ?? [];
  return lines.flatMap((line, row) => {
    const words = line.match(/\S+\s*|\s+/g) ?? [];
    const made: string[] = [];
    for (const [i, word] of words.entries()) {
      const limit = row === lines.length - 1 && i === words.length - 1 ? room - trailing : room;
      const joined = (made.at(-1) ?? "") + word;
      if (made.length && repr(joined).length <= limit) made[made.length - 1] = joined;
      else made.push(word);
    }
    return made;
  });
}

export function pformat(whole: Value, { indent = 1, width = 80, sort = true }: PrettyOptions = {}): string {
  const below = (column: number): string => `\n${" ".repeat(column)}`;

  function longText(text: string, column: number, trailing: number): string {
    const extra = column === 0 ? 1 : 0;
    const parts = pieces(text, width - column - extra, trailing + extra).map((piece) => repr(piece));
    const body = parts.join(below(column + extra));
    return extra && parts.length > 1 ? `(${body})` : body;
  }

  function format(value: Value, column: number, trailing: number): string {
    const flat = repr(value);
    if (flat.length <= width - column - trailing) return flat;
    if (typeof value === "string" && value) return longText(value, column, trailing);
    if (!isList(value) && !isDict(value)) return flat;
    const labelled: [string, Value][] = isList(value)
      ? value.map((item) => ["", item])
      : [...value].map(([key, item]) => [`${repr(key)}: `, item]);
    const closing = value instanceof Tuple && value.length === 1 ? ",)" : flat.slice(-1);
    const inner = column + indent;
    const items = labelled.map(([label, item], i) => {
      return label + format(item, inner + label.length, i === labelled.length - 1 ? trailing + closing.length : 1);
    });
    return flat.charAt(0).padEnd(indent) + items.join(`,${below(inner)}`) + closing;
  }

  return format(sort ? withSortedKeys(whole) : whole, 0, 0);
}
