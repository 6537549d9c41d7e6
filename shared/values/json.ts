// JSON as Python reads and writes it. JavaScript's own loses `1.0`, big integers and the order of numeric keys.
import { UserError } from "../errors.ts";
import { floatRepr, repr } from "./repr.ts";
import { type Dict, Float, float, int, isDict, isList, numeric, Opaque, type Value } from "./value.ts";

const MAX_DEPTH = 1000;
const WORDS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["NaN", Number.NaN],
  ["Infinity", Number.POSITIVE_INFINITY],
  ["-Infinity", Number.NEGATIVE_INFINITY],
]);
const SCALAR = /true|false|null|NaN|-?Infinity|-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const BLANKS = /[ \t\r\n]*/y;

export function parseJson(text: string, file?: string): Value {
  let at = 0;

  function fail(wanted: string): never {
    const before = text.slice(0, at).split("\n");
    const column = `column ${(before.at(-1)?.length ?? 0) + 1}`;
    if (file)
      throw new UserError(`This is not valid JSON: expected ${wanted} at ${column}.`, { file, line: before.length });
    throw new UserError(`This is not valid JSON: expected ${wanted} at line ${before.length}, ${column}.`);
  }

  function take(mark: string): boolean {
    BLANKS.lastIndex = at;
    BLANKS.test(text);
    at = BLANKS.lastIndex;
    if (!text.startsWith(mark, at)) return false;
    at += mark.length;
    return true;
  }

  /** The rest of a string whose opening quote has been taken. */
  function string(): string {
    let end = at;
    while (end < text.length && text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
    try {
      const read: string = JSON.parse(text.slice(at - 1, end + 1));
      at = end + 1;
      return read;
    } catch {
      return fail("a closed string with valid escapes");
    }
  }

  function items(close: string, item: () => void): void {
    if (take(close)) return;
    do item();
    while (take(","));
    if (!take(close)) fail(`',' or '${close}'`);
  }

  function value(depth: number): Value {
    if (depth > MAX_DEPTH) fail(`at most ${MAX_DEPTH} levels`);
    if (take('"')) return string();
    if (take("[")) {
      const list: Value[] = [];
      items("]", () => list.push(value(depth + 1)));
      return list;
    }
    if (take("{")) {
      const dict: Dict = new Map();
      items("}", () => {
        const key = take('"') ? string() : fail("a key in double quotes");
        dict.set(key, take(":") ? value(depth + 1) : fail("':'"));
      });
      return dict;
    }
    SCALAR.lastIndex = at;
    const [word, fraction, exponent] = SCALAR.exec(text) ?? fail("a value");
    at += word.length;
    if (WORDS.has(word)) return WORDS.get(word) ?? null;
    return fraction || exponent ? float(Number(word)) : int(BigInt(word));
  }

  const read = value(0);
  take("");
  return at < text.length ? fail("the end") : read;
}

export interface JsonOptions {
  /** Blanks for each level, or the text itself. Without it all is on one line. */
  readonly indent?: number | string;
  readonly sortKeys?: boolean;
  /** Write other characters as `\u` escapes. */
  readonly ascii?: boolean;
  /** Between items, and after a key. */
  readonly separators?: readonly [string, string];
}

function byKey([a]: [Value, Value], [b]: [Value, Value]): number {
  const [x, y] = [numeric(a), numeric(b)];
  const [left, right] = x !== undefined && y !== undefined ? [x, y] : [String(a), String(b)];
  return left < right ? -1 : left > right ? 1 : 0;
}

/** What `toJson` wrote of a value. Inside another, with the same options, it is only indented. */
export class WrittenJson extends Opaque {
  readonly type = "JSON text";

  constructor(readonly text: string) {
    super();
  }
}

/** What JSON writes between quotes as it is. */
const PLAIN = /^[ !#-[\]-~]*$/;

export function toJson(value: Value, { indent, sortKeys, ascii, separators }: JsonOptions = {}): string {
  const step = typeof indent === "number" ? " ".repeat(Math.max(indent, 0)) : indent;
  const [comma, colon] = separators ?? [step === undefined ? ", " : ",", ": "];

  function string(text: string): string {
    if (PLAIN.test(text)) return `"${text}"`;
    const quoted = JSON.stringify(text);
    return ascii
      ? quoted.replace(/[^ -\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      : quoted;
  }

  function write(item: Value, margin: string, depth: number): string {
    if (typeof item === "string") return string(item);
    if (item instanceof Uint8Array) return string(Buffer.from(item).toString());
    if (item instanceof Float) return floatRepr(item.value);
    if (typeof item === "number" && Number.isFinite(item)) return repr(item);
    if (typeof item !== "object" || item === null) return String(item);
    if (item instanceof WrittenJson) return margin ? item.text.replaceAll("\n", margin) : item.text;
    if (!isList(item) && !isDict(item)) throw new UserError(`${repr(item)} cannot be written as JSON.`);
    if (depth > MAX_DEPTH) throw new UserError("This cannot be written as JSON: it holds itself, or is too deep.");
    const inner = step === undefined ? "" : margin + step;
    const between = comma + inner;
    let text = "";
    // A command runs this once, before it is optimised, and pairs and joins are slow then.
    if (isList(item)) {
      for (const one of item) text += (text ? between : inner) + write(one, inner, depth + 1);
      return text ? `[${text}${margin}]` : "[]";
    }
    (sortKeys ? new Map([...item].sort(byKey)) : item).forEach((one, key) => {
      text += (text ? between : inner) + label(key, depth) + write(one, inner, depth + 1);
    });
    return text ? `{${text}${margin}}` : "{}";
  }

  /** The same keys come again and again. */
  const labels = new Map<Value, string>();
  function label(key: Value, depth: number): string {
    let text = labels.get(key);
    if (text === undefined) {
      text = string(typeof key === "string" ? key : write(key, "", depth)) + colon;
      labels.set(key, text);
    }
    return text;
  }

  return write(value, step === undefined ? "" : "\n", 0);
}
