// Writes values exactly as Salt's PyYAML does, with libyaml beneath it.

import { UserError } from "../../errors.ts";
import { sortedEntries } from "../../values/pprint.ts";
import { type Dict, isDict, isList, isOrdered, numeric, truthy, type Value } from "../../values/value.ts";
import { base64Lines, plainScalar } from "./quote.ts";
import { looksTyped } from "./scalars.ts";
import { BREAK, Writer } from "./writer.ts";

export interface DumpOptions {
  /** PyYAML's `default_flow_style`: False, True, and None (flow for collections of scalars). Default `block`. */
  readonly style?: "block" | "flow" | "mixed";
  /** Default true. Keys that Python cannot compare keep their order. */
  readonly sortKeys?: boolean;
  /** Do not sort the mappings that Salt holds as an OrderedDict. */
  readonly spareOrdered?: boolean;
  /** The column after which lines are folded; negative for never. Default 80. */
  readonly width?: number;
  /** From 2 to 9. Default 2. */
  readonly indent?: number;
  /** Default true. Without it, all but ASCII is escaped. */
  readonly allowUnicode?: boolean;
  /** Start with `---`, and end with `...`. */
  readonly explicitStart?: boolean;
  readonly explicitEnd?: boolean;
}

const LONGEST_SIMPLE_KEY = 128;
const MAX_DEPTH = 500;
const NOT_ASCII = /[^\n -~]/;
const NOT_PRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NOT_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $/;
const NOT_PLAIN_IN_FLOW = /[,?[\]{}:]/;
const BLANK_BESIDE_BREAK = / [\n\u2028\u2029]|[\n\u2028\u2029] /;

const isCollection = (value: Value): value is Dict | Value[] => isList(value) || isDict(value);

/** By key, where Python can compare the keys. */
function byKey(dict: Dict): Iterable<[Value, Value]> {
  const keys = [...dict.keys()];
  const comparable = keys.every((key) => typeof key === "string") || keys.every((key) => numeric(key) !== undefined);
  return comparable ? sortedEntries(dict) : dict;
}

function isSimpleKey(key: Value): boolean {
  if (typeof key === "string") return Buffer.byteLength(key) <= LONGEST_SIMPLE_KEY && !BREAK.test(key);
  return !isCollection(key) && !(key instanceof Uint8Array);
}

class Dumper {
  private readonly out: Writer;
  private readonly step: number;
  private readonly unprintable: RegExp;
  private inFlow = 0;
  private depth = 0;

  constructor(private readonly options: DumpOptions) {
    const { indent = 2, width = 80, allowUnicode = true } = options;
    this.step = indent > 1 && indent < 10 ? indent : 2;
    this.out = new Writer(width < 0 ? Infinity : width > this.step * 2 ? width : 80);
    this.unprintable = allowUnicode ? NOT_PRINTABLE : NOT_ASCII;
  }

  document(value: Value): string {
    if (this.options.explicitStart) this.out.mark("---", "word");
    this.node(value, "item");
    this.out.indent();
    return this.options.explicitEnd ? `${this.out.text}...\n` : this.out.text;
  }

  private isFlow(value: Dict | Value[]): boolean {
    const { style = "block" } = this.options;
    if (this.inFlow || style === "flow" || (isList(value) ? value.length : value.size) === 0) return true;
    const members = isList(value) ? value : [...value.keys(), ...value.values()];
    return style === "mixed" && !members.some((member) => isCollection(member) || member instanceof Uint8Array);
  }

  private node(value: Value, role: "item" | "key" | "value"): void {
    if (++this.depth > MAX_DEPTH)
      throw new UserError("The value holds itself, or nests too deeply to be written as YAML.");
    const { out } = this;
    const outer = out.margin;
    const isBlock = isCollection(value) && !this.isFlow(value);
    const isLevelList = isBlock && isList(value) && role === "value" && !out.onlyIndented;
    if (outer < 0) out.margin = isBlock ? 0 : this.step;
    else if (!isLevelList) out.margin += this.step;

    if (!isCollection(value)) this.scalar(value, role !== "key");
    else if (!isBlock) this.flow(value);
    else if (isList(value)) this.blockList(value);
    else for (const [key, item] of this.entries(value)) this.blockPair(key, item);
    out.margin = outer;
    this.depth--;
  }

  private entries(dict: Dict): Iterable<[Value, Value]> {
    const { sortKeys = true, spareOrdered } = this.options;
    return !sortKeys || (spareOrdered && isOrdered(dict)) ? dict : byKey(dict);
  }

  private blockList(items: Value[]): void {
    for (const item of items) {
      this.out.indent();
      this.out.mark("-", "entry");
      this.node(item, "item");
    }
  }

  private blockPair(key: Value, item: Value): void {
    this.out.indent();
    if (isSimpleKey(key)) {
      this.node(key, "key");
      this.out.mark(":", "close");
    } else {
      this.out.mark("?", "entry");
      this.node(key, "value");
      this.out.indent();
      this.out.mark(":", "entry");
    }
    this.node(item, "value");
  }

  private flow(value: Dict | Value[]): void {
    const { out } = this;
    out.mark(isList(value) ? "[" : "{", "open");
    this.inFlow++;
    let count = 0;
    for (const [key, item] of isList(value) ? value.entries() : this.entries(value)) {
      if (count++) out.mark(",", "close");
      if (out.column > out.width) out.indent();
      if (isDict(value)) this.flowKey(key);
      this.node(item, "item");
    }
    this.inFlow--;
    out.mark(isList(value) ? "]" : "}", "close");
  }

  private flowKey(key: Value): void {
    const isSimple = isSimpleKey(key);
    if (!isSimple) this.out.mark("?", "word");
    this.node(key, isSimple ? "key" : "value");
    if (!isSimple && this.out.column > this.out.width) this.out.indent();
    this.out.mark(":", isSimple ? "close" : "word");
  }

  private scalar(value: Value, mayFold: boolean): void {
    if (typeof value === "string") this.text(value, mayFold);
    else if (value instanceof Uint8Array) {
      this.out.mark("!!binary", "word");
      if (this.inFlow || !value.length) this.out.doubleQuoted(base64Lines(value), mayFold, this.unprintable);
      else this.out.literal(base64Lines(value));
    } else this.out.plain(plainScalar(value), mayFold);
  }

  private text(text: string, mayFold: boolean): void {
    if (this.unprintable.test(text) || BLANK_BESIDE_BREAK.test(text)) {
      this.out.doubleQuoted(text, mayFold, this.unprintable);
    } else if (
      looksTyped(text) ||
      BREAK.test(text) ||
      NOT_PLAIN.test(text) ||
      (this.inFlow && NOT_PLAIN_IN_FLOW.test(text))
    ) {
      this.out.singleQuoted(text, mayFold);
    } else this.out.plain(text, mayFold);
  }
}

/** The style for a value of PyYAML's `default_flow_style`. */
export const styleOf = (flow: Value): DumpOptions["style"] =>
  flow === null ? "mixed" : truthy(flow) ? "flow" : "block";

/** One YAML document, with its final newline. */
export const dumpYaml = (value: Value, options: DumpOptions = {}): string => new Dumper(options).document(value);
