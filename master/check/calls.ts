// The functions that a state names in its arguments.
import { UserError } from "../../shared/errors.ts";
import type { Signature } from "../../shared/functions/bind.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import type { Catalogue } from "../../shared/functions/registry.ts";
import { ownArguments } from "../../shared/state/arguments.ts";
import type { Node } from "../../shared/state/graph.ts";
import { listedCall, listsFunctions, namedRequest } from "../../shared/state/module-calls.ts";
import { callOf, minionCall, readRunners } from "../../shared/steps/calls.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, isDict, toDict, type Value } from "../../shared/values/value.ts";
import type { CheckContext } from "./subject.ts";

export interface NamedCall {
  readonly kind: "functions" | "runners" | "wheels";
  readonly call: Call;
  /** The state's argument that names the function. */
  readonly argument: string;
  /** Its id among several. */
  readonly id?: string;
  /** The state's arguments that the function does not take, and that a run leaves out. */
  readonly strays?: readonly string[];
}

type Reader = (written: Dict, context: CheckContext) => NamedCall[] | Promise<NamedCall[]>;

export const mappingAt = (written: Dict, key: string): Dict => {
  const value = written.get(key);
  return isDict(value) ? value : new Map();
};

const without = (written: Dict, ...keys: Value[]): Dict => new Map([...written].filter(([key]) => !keys.includes(key)));

const nameIn = (written: Dict): string => str(written.get("name") ?? "");

const onMinions: Reader = (written) => {
  const call = minionCall(nameIn(written), written.get("arg"), mappingAt(written, "kwarg"));
  return [{ kind: "functions", call, argument: "name" }];
};

const runner: Reader = (written) => {
  const more = without(written, "name", "arg", "kwarg");
  const call = callOf(nameIn(written), written.get("arg"), mappingAt(written, "kwarg"), more);
  return [{ kind: "runners", call, argument: "name" }];
};

const wheel: Reader = (written) => [
  { kind: "wheels", call: callOf(nameIn(written), [], without(written, "name")), argument: "name" },
];

const runners: Reader = (written) =>
  readRunners(written.get("runners") ?? new Map()).map(([id, call]) => ({
    kind: "runners",
    call,
    argument: "runners",
    id,
  }));

const moduleRun: Reader = async (all, { functions }) => {
  const [name, written] = [nameIn(all), without(all, "name", "returner")];
  if (listsFunctions(written)) {
    return [...written].map(([key, value]) => ({
      kind: "functions",
      call: listedCall(str(key), value),
      argument: str(key),
    }));
  }
  const definition = await functions.find(name);
  const { args = [], kwargs = new Map(), unknown = [] } = definition ? namedRequest(definition, written) : {};
  return [{ kind: "functions", call: { function: name, args, kwargs }, argument: "name", strays: unknown }];
};

const rollout: Reader = (written) =>
  Object.entries({ check: {}, notify: { message: "" } }).flatMap(([argument, added]) => {
    const given = mappingAt(written, argument);
    const name = given.get("function");
    if (typeof name !== "string") return [];
    const call = callOf(name, given.get("arg"), mappingAt(given, "kwarg"), toDict(added));
    return { kind: "functions", call, argument };
  });

const READERS = new Map<string, Reader>([
  ["salt.function", onMinions],
  ["salt.runner", runner],
  ["salt.parallel_runners", runners],
  ["salt.wheel", wheel],
  ["salt.rollout", rollout],
  ["module.run", moduleRun],
  ["module.wait", moduleRun],
  ["module.watch", moduleRun],
]);

export const namesFunctions = ({ state }: Node): boolean => READERS.has(state.function);

/** A state's calls, or why they cannot be read. */
export async function callsOf({ low, state }: Node, context: CheckContext): Promise<NamedCall[] | string> {
  const read = READERS.get(state.function);
  if (!read) return [];
  try {
    return await read(ownArguments(low, await context.states.get(state.function)), context);
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

/** The calls that can be read. */
export async function readableCalls(node: Node, context: CheckContext): Promise<NamedCall[]> {
  const calls = await callsOf(node, context);
  return typeof calls === "string" ? [] : calls;
}

export const catalogueOf = (context: CheckContext, { kind }: NamedCall): Catalogue<Signature> => context[kind];
