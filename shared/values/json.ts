// JSON as Python reads and writes it. JavaScript's own loses `1.0`, big integers and the order of numeric keys.
import { UserError } from "../errors.ts";
import { floatRepr, repr } from "./repr.ts";
import { type Dict, Float, float, int, isDict, isList, numeric, type Value } from "./value.ts";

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

/** JavaScript's own writer is several times faster. It is tried on this many levels, so a few floats spoil only their part. */
const NATIVE_LEVELS = 4;

/** What `JSON.stringify` writes as Python would write the value, or undefined if there is no such thing. */
function forNative(value: Value, depth: number): unknown {
  if (typeof value === "number") {
    const size = Math.abs(value);
    return value === 0 || (size >= 1e-4 && size < 1e15) ? value : undefined;
  }
  if (typeof value !== "object" || value === null) return typeof value === "bigint" ? undefined : value;
  if (depth > MAX_DEPTH) return undefined;
  if (isList(value)) {
    const items: unknown[] = [];
    for (const one of value) {
      items.push(forNative(one, depth + 1));
      if (items.at(-1) === undefined) return undefined;
    }
    return items;
  }
  if (!isDict(value)) return undefined;
  let fields: Record<string, unknown> | undefined = {};
  value.forEach((one, key) => {
    // An object puts keys that are numbers first.
    const isKept = typeof key === "string" && !(key >= "0" && key < ":") && key !== "__proto__";
    const item = fields && isKept ? forNative(one, depth + 1) : undefined;
    if (fields && item !== undefined) fields[key as string] = item;
    else fields = undefined;
  });
  return fields;
}

export function toJson(value: Value, { indent, sortKeys, ascii, separators }: JsonOptions = {}): string {
  const step = typeof indent === "number" ? " ".repeat(Math.max(indent, 0)) : indent;
  const [comma, colon] = separators ?? [step === undefined ? ", " : ",", ": "];
  const mayBeNative = typeof indent === "number" && indent > 0 && indent <= 10 && !sortKeys && !ascii && !separators;

  function string(text: string): string {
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
    if (!isList(item) && !isDict(item)) throw new UserError(`${repr(item)} cannot be written as JSON.`);
    if (depth > MAX_DEPTH) throw new UserError("This cannot be written as JSON: it holds itself, or is too deep.");
    const plain = mayBeNative && depth < NATIVE_LEVELS ? forNative(item, depth) : undefined;
    if (plain) {
      const text = JSON.stringify(plain, null, indent);
      return depth ? text.replaceAll("\n", margin) : text;
    }
    const inner = step === undefined ? "" : margin + step;
    const between = comma + inner;
    let text = "";
    // A command runs this once, before it is optimised, and pairs and joins are slow then.
    if (isList(item)) {
      for (const one of item) text += (text ? between : inner) + write(one, inner, depth + 1);
      return text ? `[${text}${margin}]` : "[]";
    }
    (sortKeys ? new Map([...item].sort(byKey)) : item).forEach((one, key) => {
      const name = typeof key === "string" ? key : write(key, "", depth + NATIVE_LEVELS);
      text += (text ? between : inner) + string(name) + colon + write(one, inner, depth + 1);
    });
    return text ? `{${text}${margin}}` : "{}";
  }

  return write(value, step === undefined ? "" : "\n", 0);
}
