// References: `<web-01.gce_instance.ip>`, anywhere in an argument, is an output of the state of that name or id.
import { UserError } from "../errors.ts";
import type { Context } from "../functions/context.ts";
import { NOT_YET_KNOWN } from "../functions/state.ts";
import { nearest } from "../values/nearest.ts";
import { str } from "../values/repr.ts";
import { type Dict, isDict, isList, type Value } from "../values/value.ts";
import { addTo } from "./extend.ts";
import { about, type Graph, type Node, type Reference } from "./graph.ts";
import { ADDITIVE, isBookkeeping, REWRITING } from "./keywords.ts";
import { field, type Low } from "./low.ts";

/** What may be one. Whether it is depends on the states that are declared. */
const CANDIDATE = /<[^<>\n]+>/g;

const takesReferences = (key: string): boolean => !isBookkeeping(key) && !ADDITIVE.has(key) && !REWRITING.has(key);

function candidatesIn(value: Value): string[] {
  if (typeof value === "string") return value.match(CANDIDATE) ?? [];
  if (isDict(value)) return [...value].flat().flatMap(candidatesIn);
  return isList(value) ? value.flatMap(candidatesIn) : [];
}

const outputsOf = ({ resource }: Node): readonly string[] => resource?.outputs ?? [];

/** The state that a text which is no reference was most likely meant for. */
function meantBy(words: readonly string[], producers: ReadonlyMap<string, Node[]>): [string, Node] | undefined {
  const [name, module = ""] = [words.slice(0, -2).join("."), words.at(-2)];
  const isNear = (node: Node): boolean =>
    nearest(module, [node.module]) !== undefined || module === node.resource?.kind || /^(cloud|gce|aws)_/.test(module);
  const inOtherModule = producers.get(name)?.find(isNear);
  if (inOtherModule) return [name, inOtherModule];
  const [short, last = ""] = [words.slice(0, -1).join("."), words.at(-1)];
  const withWordLeftOut = producers.get(short)?.find((node) => [node.module, ...outputsOf(node)].includes(last));
  if (withWordLeftOut) return [short, withWordLeftOut];
  const inModule = (other: string): Node | undefined => producers.get(other)?.find((node) => node.module === module);
  const guess = name && nearest(name, [...producers.keys()].filter(inModule));
  const ofOtherName = guess && inModule(guess);
  return ofOtherName ? [guess, ofOtherName] : undefined;
}

/** The reference that a text is, or what is wrong with it, or undefined for plain text. */
function read(text: string, producers: ReadonlyMap<string, Node[]>): Reference | string | undefined {
  const words = text.slice(1, -1).trim().split(".");
  const [name, module, output = ""] = [words.slice(0, -2).join("."), words.at(-2), words.at(-1)];
  const named = producers.get(name)?.filter((node) => node.module === module) ?? [];
  const byId = named.filter(({ state }) => state.id === name);
  const [target, another] = byId.length === 1 ? byId : named;
  if (another) {
    const choices = named.map(({ state, low }) => `'${state.id === name ? field(low, "name") : state.id}'`);
    return `${text} could mean ${named.length} states. Name one of them: ${choices.join(", ")}.`;
  }
  if (target && outputsOf(target).includes(output)) return { target, output };
  const [meantName, meant] = target ? [name, target] : (meantBy(words, producers) ?? []);
  if (!meant) return undefined;
  const outputs = outputsOf(meant);
  const guess = `<${meantName}.${meant.module}.${nearest(output, outputs) ?? "OUTPUT"}>`;
  return `${text} is not a reference. Did you mean ${guess}? The outputs are: ${outputs.join(", ")}.`;
}

function link(node: Node, producers: ReadonlyMap<string, Node[]>): void {
  for (const [key, value] of node.low) {
    for (const text of new Set(takesReferences(str(key)) ? candidatesIn(value) : [])) {
      const found = read(text, producers);
      if (typeof found === "string") node.missing.push(about(node.low, str(key), found));
      else if (found) node.references = (node.references ?? new Map()).set(text, found);
    }
  }
  const targets = [...(node.references?.values() ?? [])].map(({ target }) => target);
  if (targets.length) node.needs.set("reference", [...new Set(targets)]);
}

/** Marks the states that are resources, and makes each state wait for those that it refers to. */
export async function linkReferences(graph: Graph, { config, states }: Context): Promise<void> {
  // Only the master has resources, so a minion's run is spared the search.
  if (config.role !== "master") return;
  const producers = new Map<string, Node[]>();
  for (const node of graph.nodes) {
    node.resource = (await states.find(node.state.function))?.resource;
    if (!node.resource) continue;
    for (const name of new Set([node.state.id, field(node.low, "name")])) addTo(producers, name, node);
  }
  if (producers.size) for (const node of graph.nodes) link(node, producers);
}

function substitute(value: Value, lookUp: (text: string) => Value): Value {
  if (isList(value)) return value.map((item) => substitute(item, lookUp));
  if (isDict(value)) return new Map([...value].map(([k, item]) => [substitute(k, lookUp), substitute(item, lookUp)]));
  if (typeof value !== "string") return value;
  // A reference that stands alone keeps its type.
  if (value.match(CANDIDATE)?.[0] === value) return lookUp(value);
  return value.replace(CANDIDATE, (text) => str(lookUp(text)));
}

export interface Resolved {
  readonly low: Low;
  /** The arguments that hold `NOT_YET_KNOWN`, in a dry run. */
  readonly pending: readonly string[];
}

/** A state's arguments with its references replaced. Outputs are part of results, so they outlive a crash. */
export function resolveReferences(node: Node, results: ReadonlyMap<Value, Dict>, isDryRun: boolean): Resolved {
  const pending = new Set<string>();
  function valueIn(argument: string, text: string): Value {
    const reference = node.references?.get(text);
    if (!reference) return text;
    const result = results.get(reference.target.state.tag);
    const outputs = result?.get("outputs");
    const value = isDict(outputs) ? outputs.get(reference.output) : undefined;
    if (value !== undefined) return value;
    if (isDryRun && (!result || result.get("result") === null)) return pending.add(argument) && NOT_YET_KNOWN;
    const why = isDict(outputs) ? `has no ${reference.output}` : "did not run";
    throw new UserError(`${text} has no value: '${reference.target.state.id}' ${why}.`);
  }
  const low: Low = new Map();
  for (const [key, value] of node.low) {
    low.set(key, takesReferences(str(key)) ? substitute(value, (text) => valueIn(str(key), text)) : value);
  }
  return { low, pending: [...pending] };
}
