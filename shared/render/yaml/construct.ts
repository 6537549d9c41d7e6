// Makes values of the library's nodes: scalars, tags, aliases and merge keys by Salt's rules.

import type * as Yaml from "yaml";
import { limits } from "../../limits.ts";
import { str } from "../../values/repr.ts";
import { type Dict, isDict, isList, tuple, type Value } from "../../values/value.ts";
import type { Places } from "../places.ts";
import { library, parseDocument, YamlMistake } from "./parse.ts";
import { readFloat, readInteger, resolvePlain } from "./scalars.ts";

type Node = Yaml.ParsedNode;

function readBoolean(text: string): Value | undefined {
  const value = resolvePlain(text.toLowerCase());
  return typeof value === "boolean" ? value : undefined;
}

const SCALAR_TAGS = new Map<string, (text: string) => Value | undefined>([
  ["!", resolvePlain],
  ["!!str", (text) => text],
  ["!!python/unicode", (text) => text],
  ["!!timestamp", (text) => text],
  ["!!null", () => null],
  ["!!bool", readBoolean],
  ["!!int", readInteger],
  ["!!float", readFloat],
  ["!!binary", (text) => Buffer.from(text, "base64")],
]);

const pairsOf = (items: Value[]): [Value, Value][] => items.flatMap((item) => (isDict(item) ? [...item] : []));

const COLLECTION_TAGS = new Map<string, (value: Dict | Value[]) => Value | undefined>([
  ["!", (value) => value],
  ["!!map", (value) => (isDict(value) ? value : undefined)],
  ["!!seq", (value) => (isList(value) ? value : undefined)],
  ["!!set", (value) => (isDict(value) ? [...value.keys()] : undefined)],
  ["!!omap", (value) => (isDict(value) ? value : new Map(pairsOf(value)))],
  ["!!pairs", (value) => (isList(value) ? pairsOf(value).map(tuple) : undefined)],
]);

function applyTag<T>(node: Node, tags: Map<string, (input: T) => Value | undefined>, input: T): Value {
  const tag = (node.tag ?? "!").replace("tag:yaml.org,2002:", "!!");
  const value = tags.get(tag)?.(input);
  if (value !== undefined) return value;
  const isKnown = SCALAR_TAGS.has(tag) || COLLECTION_TAGS.has(tag);
  const problem = isKnown ? "does not fit this value." : "is not supported. Quote a text that starts with '!'.";
  throw new YamlMistake(`The tag '${tag}' ${problem}`, node.range[0]);
}

class Constructor {
  private readonly yaml = library();
  private readonly lines = new this.yaml.LineCounter();
  private readonly anchors = new Map<string, Node>();
  private readonly targets = new Map<Node, Node>();
  private openAliases = 0;
  private aliased = 0;

  constructor(
    private readonly text: string,
    private readonly places: Places | undefined,
    private readonly octal: boolean,
  ) {}

  document(): Value {
    return this.value(parseDocument(this.text, this.lines), 0);
  }

  private lineOf(node: Node): number {
    return this.lines.linePos(node.range[0]).line;
  }

  private value(node: Node | null, depth: number): Value {
    if (!node) return null;
    if (depth > limits.max_yaml_depth) {
      throw new YamlMistake(
        `It nests over ${limits.max_yaml_depth} deep (max_yaml_depth), or an alias is inside its own anchor.`,
        node.range[0],
      );
    }
    // A few lines of aliases of aliases can stand for billions.
    if (this.openAliases && ++this.aliased > limits.max_yaml_aliases) {
      throw new YamlMistake(
        `Its aliases stand for more than ${limits.max_yaml_aliases} values (max_yaml_aliases).`,
        node.range[0],
      );
    }
    if (this.yaml.isAlias(node)) return this.alias(node, depth);
    if (node.anchor && !this.openAliases) this.anchors.set(node.anchor, node);
    if (this.yaml.isScalar(node)) return this.scalar(node);
    const made = this.yaml.isSeq(node) ? this.list(node, depth + 1) : this.mapping(node, depth + 1);
    return node.tag ? applyTag(node, COLLECTION_TAGS, made) : made;
  }

  /** An alias gets a copy, so that changing one place never changes another. */
  private alias(node: Yaml.Alias.Parsed, depth: number): Value {
    const target = this.targets.get(node) ?? this.anchors.get(node.source);
    if (!target) {
      const message = `No anchor is named '${node.source}'. Quote a text that starts with '*'.`;
      throw new YamlMistake(message, node.range[0]);
    }
    this.targets.set(node, target);
    this.openAliases++;
    const value = this.value(target, depth);
    this.openAliases--;
    return value;
  }

  private scalar(node: Yaml.Scalar.Parsed): Value {
    const text = this.isCutShort(node) ? node.source.replace(/\n$/, "") : node.source;
    if (node.tag) return applyTag(node, SCALAR_TAGS, text);
    if (node.type !== "PLAIN") return text;
    return resolvePlain(this.octal && /^0[0-7_]+$/.test(text) ? `+${text}` : text);
  }

  /** The library ends a block scalar with a newline even where the text has none. */
  private isCutShort(node: Yaml.Scalar.Parsed): boolean {
    if (!node.type?.startsWith("BLOCK") || node.range[1] < this.text.length) return false;
    return /[^ ]/.test(this.text.slice(this.text.lastIndexOf("\n") + 1));
  }

  private list(node: Yaml.YAMLSeq.Parsed, depth: number): Value[] {
    const made: Value[] = [];
    for (const item of node.items) {
      this.places?.record(made, made.length, this.lineOf(item));
      made.push(this.value(item, depth));
    }
    return made;
  }

  private mapping(node: Yaml.YAMLMap.Parsed, depth: number): Dict {
    const made: Dict = new Map();
    const inherited: Dict = new Map();
    const written = new Map<Value, Node>();
    for (const pair of node.items) {
      const key = this.key(pair.key, depth);
      const value = this.value(pair.value, depth);
      if (key === "<<" && this.yaml.isScalar(pair.key) && pair.key.type === "PLAIN" && !pair.key.tag) {
        this.inherit(inherited, value, pair.key);
        continue;
      }
      const first = written.get(key);
      if (first) throw new DuplicateKey(str(key), pair.key.range[0], this.lineOf(first));
      written.set(key, pair.key);
      made.set(key, value);
    }
    const whole: Dict = inherited.size ? new Map([...[...inherited].filter(([key]) => !made.has(key)), ...made]) : made;
    for (const key of this.places ? whole.keys() : []) {
      this.places?.record(whole, key, this.lineOf(written.get(key) ?? node));
    }
    return whole;
  }

  private key(node: Node, depth: number): Value {
    const key = this.value(node, depth);
    if (key === null && node.range[0] === node.range[1]) {
      throw new YamlMistake("A key is missing before ':'. Did a variable render as nothing?", node.range[0]);
    }
    if (!isDict(key) && !isList(key)) return key;
    const hint = isDict(key) ? " Was '{{ ... }}' left unrendered?" : "";
    throw new YamlMistake(`A key must be a single value, not a collection.${hint}`, node.range[0]);
  }

  /** Of several merged mappings, the first that has a key gives its value. */
  private inherit(inherited: Dict, sources: Value, at: Node): void {
    for (const source of isList(sources) ? sources.toReversed() : [sources]) {
      if (!isDict(source)) throw new YamlMistake("'<<' takes a mapping, or a list of mappings.", at.range[0]);
      for (const [key, value] of source) inherited.set(key, value);
    }
  }
}

export class DuplicateKey extends YamlMistake {
  constructor(
    key: string,
    offset: number,
    readonly firstLine: number,
  ) {
    super(`The key '${key}' is written twice in one mapping (a conflicting ID).`, offset);
  }
}

/** The value of any text whose lines end in LF. Throws a `YamlMistake`. */
export const readWithLibrary = (text: string, places?: Places, octal = false): Value =>
  new Constructor(text, places, octal).document();
