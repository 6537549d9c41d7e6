// Sorts a state's arguments into its definition's, the engine's and the unknown.
import { messageOf } from "../errors.ts";
import type { ArgTable, Bound } from "../functions/args.ts";
import { type Problem, tryBind } from "../functions/bind.ts";
import type { Context } from "../functions/context.ts";
import type { StateDefinition } from "../functions/state.ts";
import { didYouMean, nearest } from "../values/nearest.ts";
import { repr, str } from "../values/repr.ts";
import { clone, type Dict, typeName } from "../values/value.ts";
import { about, type Node } from "./graph.ts";
import { ENGINE_ARGUMENTS, GUARD_SETTINGS, isBookkeeping, refusesUnknownArguments } from "./keywords.ts";
import { type Low, NO_FUNCTION } from "./low.ts";

export interface Binding {
  readonly definition: StateDefinition;
  /** The definition's arguments as written, and as it takes them. */
  readonly written: Dict;
  readonly bound: Bound<ArgTable>;
  /** What is wrong with their values. It matters only if the guards let the state run. */
  readonly faults: readonly string[];
  readonly warnings: readonly string[];
}

export const declares = ({ args, aliases = {} }: StateDefinition, key: string): boolean =>
  Object.hasOwn(args, key) || Object.hasOwn(aliases, key);

export const readUmask = (low: Low): number | undefined =>
  low.get("umask") == null ? undefined : Number(`0o${str(low.get("umask") ?? "").replace(/^0o/, "")}`);

/** Copies, because the states of one `names` share their values. */
export function ownArguments(low: Low, definition: StateDefinition): Dict {
  const own: Dict = new Map();
  low.forEach((value, key) => {
    const name = str(key);
    if (!isBookkeeping(name) && (!ENGINE_ARGUMENTS.has(name) || declares(definition, name))) own.set(key, clone(value));
  });
  return own;
}

const describe = ({ low, state }: Node, { argument, message }: Problem): string =>
  about(low, argument, `${state.function}: ${message}`);

function describeUnknown(node: Node, definition: StateDefinition, argument: string): string {
  const guess = didYouMean(argument, [...Object.keys(definition.args), ...ENGINE_ARGUMENTS]);
  return about(node.low, argument, `${node.state.function} has no argument '${argument}'.${guess}`);
}

/** Binds arguments whose slots are resolved, or that have none. */
export function bindArguments(
  node: Node,
  definition: StateDefinition,
  written: Dict,
): Binding & { refusals: string[] } {
  const { bound, problems } = tryBind(definition, [], written);
  const [faults, warnings, refusals]: [string[], string[], string[]] = [[], [], []];
  const hasCommands = node.low.has("onlyif") || node.low.has("unless");
  for (const problem of problems) {
    const { kind, argument } = problem;
    if (kind !== "unknown")
      (kind === "missing" && !written.has(argument) ? refusals : faults).push(describe(node, problem));
    else if (hasCommands && GUARD_SETTINGS.includes(argument)) continue;
    else if (definition.strict || refusesUnknownArguments(node.state.function))
      refusals.push(describeUnknown(node, definition, argument));
    else warnings.push(`${describeUnknown(node, definition, argument)} It was left out.`);
  }
  return {
    definition,
    written,
    bound,
    faults,
    warnings: warnings.concat(strayRequisites(node, bound, definition)),
    refusals,
  };
}

/** A definition that takes any keyword would swallow a misspelt requisite. */
export function strayRequisites({ low }: Node, bound: Bound<ArgTable>, { args }: StateDefinition): string[] {
  const extra = Object.keys(args).find((name) => args[name]?.role === "keywords");
  const others = extra === undefined ? undefined : (bound[extra] as Dict);
  if (!others?.size) return [];
  return [...others.keys()].map(str).flatMap((key) => {
    const guess =
      key.length > 5 ? nearest(key, ["require", "require_in", "watch_in", "onchanges", "onchanges_in"]) : "";
    return guess ? [about(low, key, `'${key}' is not a requisite. Did you mean '${guess}'?`)] : [];
  });
}

/** What is wrong with a state whatever its definition is, if anything. */
export function describeMalformed({ low, state, module }: Node): string | undefined {
  const name = low.get("name") ?? null;
  if (low.get("fun") === NO_FUNCTION) {
    const advice = ENGINE_ARGUMENTS.has(module)
      ? `List '- ${module}:' among a state's arguments.`
      : `Write '${module}.FUNCTION:'.`;
    return about(low, undefined, `'${module}' under the ID '${state.id}' names no function. ${advice}`);
  }
  if (name !== null && typeof name !== "string") {
    return about(low, "names", `The name ${repr(name)} is read as ${typeName(name)}, not as text. Put it in quotes.`);
  }
  if (Number.isNaN(readUmask(low))) return about(low, "umask", "'umask' must be an octal number, such as '022'.");
  return undefined;
}

/** A state's binding, or the reasons why it cannot run whatever its guards say. */
export async function prepare(node: Node, { states }: Context): Promise<Binding | string[]> {
  const { low, state } = node;
  const malformed = describeMalformed(node);
  if (malformed) return [malformed];
  const definition = states.peek(state.function) ?? (await states.get(state.function).catch(messageOf));
  if (typeof definition === "string") return [about(low, undefined, definition)];
  const binding = bindArguments(node, definition, ownArguments(low, definition));
  return binding.refusals.length ? [...binding.refusals, ...binding.warnings] : binding;
}
