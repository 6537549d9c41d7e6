// The states of a run, and who waits for whom. It is indexed once, so that a look-up scans nothing but for a glob.
import { describePlace } from "../errors.ts";
import type { Declared, Resource } from "../functions/state.ts";
import { fnmatch, isGlob } from "../values/fnmatch.ts";
import { didYouMean } from "../values/nearest.ts";
import { str } from "../values/repr.ts";
import { asList, type Value } from "../values/value.ts";
import { addTo } from "./extend.ts";
import { firstEntry } from "./high.ts";
import { type Need, REQUISITES, type Requisite } from "./keywords.ts";
import { declared, field, type Low, placeOf } from "./low.ts";

export interface Reference {
  readonly target: Node;
  readonly output: string;
}

export interface Node {
  readonly state: Declared;
  readonly low: Low;
  readonly module: string;
  readonly position: number;
  /** `prerequired` holds the states that have this one as their `prereq`. */
  readonly needs: Map<Need, Node[]>;
  /** A sentence for each requisite or reference that matches no state. They fail this one. */
  readonly missing: string[];
  readonly warnings: string[];
  /** These two are set by `linkReferences`. References are kept by their text. */
  resource?: Resource;
  references?: Map<string, Reference>;
}

/** Salt runs a state whose target of this kind matches nothing. */
const FORGIVING = "use use_in require_in watch_in onchanges_in onfail_in prereq_in".split(" ");

/** Looking for the nearest word scans every id, so a tree with a great many slips gets guesses for the first few. */
const MOST_GUESSES = 50;

export function createNode(low: Low, position: number): Node {
  const needs: Node["needs"] = new Map();
  const required = (): Declared[] => (needs.get("require") ?? []).map(({ state }) => state);
  const state = Object.assign(declared(low), { required });
  return { state, low, module: field(low, "state"), position, needs, missing: [], warnings: [] };
}

/** `file: x`, `sls: x`, `id: x` or a bare id, as its kind and pattern. */
export function readTarget(target: Value): { kind: string; pattern: string } | undefined {
  const [kind, name] = firstEntry(target) ?? ["id", target];
  return name === null ? undefined : { kind: str(kind).split(".")[0] ?? "", pattern: str(name) };
}

/** A sentence about one argument of a state, led by its file and line. */
export function about(low: Low, argument: string | undefined, sentence: string): string {
  const place = placeOf(low, argument);
  return place ? `${describePlace(place)}: ${sentence}` : sentence;
}

export class Graph {
  readonly nodes: Node[] = [];
  readonly #byName = new Map<string, Node[]>();
  readonly #bySls = new Map<string, Node[]>();
  readonly #found = new Map<string, Node[]>();
  readonly #guesses = new Map<string, string>();

  /** `disabled` are the requisites that get no edges. */
  constructor(lows: readonly Low[], disabled: readonly string[] = []) {
    const tags = new Set<string>();
    for (const low of lows) {
      const node = createNode(low, this.nodes.length);
      if (tags.has(node.state.tag)) continue;
      tags.add(node.state.tag);
      this.nodes.push(node);
      addTo(this.#bySls, node.state.sls, node);
      addTo(this.#byName, node.state.id, node);
      if (field(low, "name") !== node.state.id) addTo(this.#byName, field(low, "name"), node);
    }
    const enabled = REQUISITES.filter((requisite) => !disabled.includes(requisite));
    for (const node of this.nodes) {
      for (const requisite of enabled) if (node.low.has(requisite)) this.#link(node, requisite);
      for (const key of FORGIVING) if (node.low.has(key) && !disabled.includes(key)) this.#warnOfStrays(node, key);
    }
    for (const node of this.nodes) {
      for (const target of node.needs.get("prereq") ?? []) addTo(target.needs, "prerequired", node);
    }
  }

  /** The states that a target names, in the order of the run. */
  find(kind: string, pattern: string): Node[] {
    const known = this.#found.get(`${kind}:${pattern}`);
    if (known) return known;
    const index = kind === "sls" ? this.#bySls : this.#byName;
    // A name with brackets, as commands often have, is no glob of itself.
    const names = isGlob(pattern)
      ? [...index.keys()].filter((name) => name === pattern || fnmatch(name, pattern))
      : [pattern];
    const found = [...new Set(names.flatMap((name) => index.get(name) ?? []))]
      .filter((node) => kind === "sls" || kind === "id" || node.module === kind)
      .sort((a, b) => a.position - b.position);
    this.#found.set(`${kind}:${pattern}`, found);
    return found;
  }

  describeMissing(node: Node, key: string, kind: string, pattern: string): string {
    const other = kind === "sls" ? undefined : this.#byName.get(pattern)?.[0];
    const guess = other ? ` Did you mean '${other.module}: ${pattern}'?` : this.#guess(kind, pattern);
    return about(node.low, key, `'${key}' names '${kind}: ${pattern}', which was not found in this run.${guess}`);
  }

  #guess(kind: string, pattern: string): string {
    const key = `${kind}:${pattern}`;
    if (!this.#guesses.has(key) && this.#guesses.size < MOST_GUESSES)
      this.#guesses.set(key, didYouMean(pattern, (kind === "sls" ? this.#bySls : this.#byName).keys()));
    return this.#guesses.get(key) ?? "";
  }

  #link(node: Node, requisite: Requisite): void {
    const targets = asList(node.low.get(requisite)).flatMap((target) => readTarget(target) ?? []);
    const found = targets.flatMap(({ kind, pattern }) => {
      const nodes = this.find(kind, pattern);
      if (!nodes.length) node.missing.push(this.describeMissing(node, requisite, kind, pattern));
      return nodes;
    });
    if (found.length) node.needs.set(requisite, found);
  }

  #warnOfStrays(node: Node, key: string): void {
    for (const { kind, pattern } of asList(node.low.get(key)).flatMap((target) => readTarget(target) ?? [])) {
      // A target with a module was checked by the compiler, and may have been excluded since.
      const isUnchecked = kind === "id" || kind === "sls" || key.startsWith("use");
      if (isUnchecked && !this.find(kind, pattern).length)
        node.warnings.push(this.describeMissing(node, key, kind, pattern));
    }
  }
}
