import { type Data, type Dict, isDict, toDict, toValue, type Value } from "../values/value.ts";
import type { ArgTable } from "./args.ts";
import { bind } from "./bind.ts";
import type { Context, WritingContext } from "./context.ts";
import { type FunctionDefinition, WithStatus } from "./function.ts";

export type Keywords = Dict | { readonly [key: string]: Data };

export interface Outcome {
  readonly value: Value;
  readonly retcode: number;
  readonly output?: string;
}

/** Binds and runs a definition of any kind: an execution function, a runner or a wheel function. */
export async function runDefinition<C>(
  name: string,
  definition: FunctionDefinition<ArgTable, C>,
  context: C,
  args: readonly Value[],
  kwargs: Keywords,
): Promise<Outcome> {
  const bound = bind(name, definition, args, isDict(kwargs) ? kwargs : toDict(kwargs));
  const returned = (await definition.run(bound, context)) ?? null;
  const { value, retcode, isOwn } = returned instanceof WithStatus ? returned : new WithStatus(returned, 0);
  return { value: isOwn ? (value as Value) : toValue(value), retcode, output: definition.output };
}

/** Runs an execution function by name. Templates and guards may call any, so this is where a reader gets to write. */
export async function invoke(
  context: Context,
  name: string,
  args: readonly Value[] = [],
  kwargs: Keywords = {},
): Promise<Outcome> {
  const definition = context.functions.peek(name) ?? (await context.functions.get(name));
  return runDefinition(name, definition, context as WritingContext, args, kwargs);
}

/** The value of `invoke`, whatever its status. */
export const call = async (...request: Parameters<typeof invoke>): Promise<Value> => (await invoke(...request)).value;
