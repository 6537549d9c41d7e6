// Rules that hold states and calls against their definitions.
import { messageOf } from "../../../shared/errors.ts";
import { assign, type Problem, type Signature, tryBind } from "../../../shared/functions/bind.ts";
import type { Call } from "../../../shared/functions/fleet.ts";
import type { Catalogue } from "../../../shared/functions/registry.ts";
import { describeMalformed, ownArguments, strayRequisites } from "../../../shared/state/arguments.ts";
import { about, type Node } from "../../../shared/state/graph.ts";
import { ENGINE_ARGUMENTS, GUARD_SETTINGS } from "../../../shared/state/keywords.ts";
import { NO_FUNCTION } from "../../../shared/state/low.ts";
import { resolveReferences } from "../../../shared/state/references.ts";
import { hasSlots } from "../../../shared/state/slots.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import { callsOf, catalogueOf, type NamedCall, namesFunctions, readableCalls } from "../calls.ts";
import type { Subject } from "../subject.ts";

type Arguments = Pick<Call, "args" | "kwargs">;

/** What is wrong with arguments, but for the values that slots will give. */
export function problemsOf(signature: Signature, { args, kwargs }: Arguments): Problem[] {
  const given = assign(signature, args, kwargs);
  return tryBind(signature, args, kwargs).problems.filter(
    ({ kind, argument }) => kind !== "invalid" || !hasSlots(given.get(argument) ?? null),
  );
}

/** An unknown word among a state's own arguments may be a slip for one that every state takes. */
function describeUnknown(node: Node, name: string, { args }: Signature, argument: string): string {
  const guess = didYouMean(argument, [...Object.keys(args), ...ENGINE_ARGUMENTS]);
  return about(node.low, argument, `${name} has no argument '${argument}'.${guess}`);
}

const whyMissing = (catalogue: Catalogue<unknown>, name: string): Promise<string[]> =>
  catalogue.get(name).then(
    () => [],
    (error: unknown) => [messageOf(error)],
  );

export async function unknownStates(node: Node, { context }: Subject): Promise<string[]> {
  if (node.low.get("fun") === NO_FUNCTION) return [describeMalformed(node) ?? ""];
  return (await whyMissing(context.states, node.state.function)).map((why) => about(node.low, undefined, why));
}

export async function stateArguments(node: Node, { context }: Subject): Promise<string[]> {
  const { low, state } = node;
  const definition = await context.states.find(state.function);
  if (!definition) return [];
  const written = ownArguments(low, definition);
  const { pending } = resolveReferences(node, new Map(), true);
  const hasCommands = low.has("onlyif") || low.has("unless");
  const found = problemsOf(definition, { args: [], kwargs: written }).flatMap(({ kind, argument, message }) => {
    if (kind === "invalid" && pending.some((name) => (definition.aliases?.[name] ?? name) === argument)) return [];
    if (kind !== "unknown") return about(low, argument, `${state.function}: ${message}`);
    const isForGuards = hasCommands && GUARD_SETTINGS.includes(argument);
    return isForGuards ? [] : describeUnknown(node, state.function, definition, argument);
  });
  const strays = namesFunctions(node) ? [] : strayRequisites(node, tryBind(definition, [], written).bound, definition);
  return [describeMalformed(node) ?? [], found, strays].flat();
}

export async function unknownFunctions(node: Node, { context }: Subject): Promise<string[]> {
  const named = (await readableCalls(node, context)).map(
    (one) => [catalogueOf(context, one), one.call.function, one.argument] as const,
  );
  const judge = node.state.function === "salt.function" && node.low.get("fail_function");
  if (typeof judge === "string") named.push([context.functions, judge, "fail_function"]);
  const found: string[] = [];
  for (const [catalogue, name, argument] of named.filter(([, name]) => !hasSlots(name))) {
    // Beside the functions that a `module.run` lists, a word with no dot is more likely a slip for a requisite.
    const hint = argument === name && !name.includes(".") ? didYouMean(name, ENGINE_ARGUMENTS) : "";
    for (const why of await whyMissing(catalogue, name)) found.push(about(node.low, argument, why + hint));
  }
  return found;
}

/** The state's argument that holds the argument of a call that has a problem. */
function holderOf({ low, state }: Node, { call, argument: named }: NamedCall, { kind, argument }: Problem): string {
  if (named !== "name" || kind === "missing") return named;
  if (state.function !== "salt.function" && low.has(argument)) return argument;
  return (call.kwargs.has(argument) ? ["kwarg", "arg"] : ["arg"]).find((key) => low.has(key)) ?? named;
}

function describeCall(node: Node, named: NamedCall, signature: Signature): string[] {
  const [{ low }, { call, strays = [] }] = [node, named];
  // A slot in place of all the arguments leaves nothing to go by.
  if ([low.get("arg"), low.get("kwarg")].some((value) => typeof value === "string" && hasSlots(value))) return [];
  const { pending } = resolveReferences(node, new Map(), true);
  const found = problemsOf(signature, call).flatMap((problem) => {
    const holder = holderOf(node, named, problem);
    if (problem.kind === "invalid" && pending.includes(holder)) return [];
    if (problem.kind === "unknown" && holder === problem.argument) {
      return describeUnknown(node, call.function, signature, holder);
    }
    return about(low, holder, `${call.function}: ${problem.message}`);
  });
  return [...strays.map((stray) => describeUnknown(node, call.function, signature, stray)), ...found];
}

export async function callArguments(node: Node, { context }: Subject): Promise<string[]> {
  const calls = await callsOf(node, context);
  if (typeof calls === "string") return [about(node.low, "runners", `${node.state.function}: ${calls}`)];
  const found: string[] = [];
  for (const one of calls) {
    const signature = await catalogueOf(context, one).find(one.call.function);
    if (signature) found.push(...describeCall(node, one, signature));
  }
  return found;
}
