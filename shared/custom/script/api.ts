// What custom modules import from "saltern". It is a promise to their authors: saltern.d.ts declares it for them.
import { type ArgTable, anyValue, type Bound, dict, keywords, rest, text } from "../../functions/args.ts";
import { bind } from "../../functions/bind.ts";
import type { Keywords } from "../../functions/call.ts";
import type { WritingContext } from "../../functions/context.ts";
import { type Documented, defineFunction, type FunctionDefinition } from "../../functions/function.ts";
import type { Plan, StateContext } from "../../functions/state.ts";
import { asList, type Data, type Dict, isDict, toDict } from "../../values/value.ts";

export { UserError } from "../../errors.ts";
export {
  anyValue,
  dict,
  either,
  flag,
  integer,
  keywords,
  listOf,
  mapOf,
  number,
  oneOf,
  optional,
  rest,
  secret,
  text,
  words,
} from "../../functions/args.ts";
export { call } from "../../functions/call.ts";
export { defineFunction, defineFunction as defineRunner, withStatus } from "../../functions/function.ts";
export { change, defineState, failed, unchanged } from "../../functions/state.ts";
export { equal, toPlain } from "../../values/value.ts";

type Eventually<T> = T | Promise<T>;

/** The plan of another state, for a state that builds on it. */
export async function planState(context: StateContext, name: string, args: Keywords): Promise<Plan> {
  const definition = await context.states.get(name);
  return definition.plan(bind(name, definition, [], toDict(args)), context);
}

export const defineGrains = (
  definition: Documented & { collect(context: WritingContext): Eventually<Data> },
): FunctionDefinition => defineFunction({ ...definition, args: {}, run: (_, context) => definition.collect(context) });

interface PillarDefinition<Table extends ArgTable> extends Documented {
  readonly args: Table;
  compile(args: Bound<Table>, context: WritingContext & { minion: string; soFar: Dict }): Eventually<Data>;
}

export const definePillar = <const Table extends ArgTable>(definition: PillarDefinition<Table>): FunctionDefinition =>
  defineFunction({
    summary: definition.summary,
    args: { minion_id: text(), pillar: dict(), given: rest(anyValue()), named: keywords("Its entry in `ext_pillar`.") },
    run({ minion_id, pillar, given, named }, context) {
      // An entry with nothing after its colon comes as one None.
      const args = bind("ext_pillar", definition, given.length === 1 && given[0] === null ? [] : given, named);
      return definition.compile(args, { ...context, minion: minion_id, soFar: pillar });
    },
  });

interface BeaconDefinition<Table extends ArgTable> extends Documented {
  readonly args: Table;
  poll(args: Bound<Table>, context: WritingContext): Eventually<readonly Data[]>;
}

export const defineBeacon = <const Table extends ArgTable>(definition: BeaconDefinition<Table>): FunctionDefinition =>
  defineFunction({
    summary: definition.summary,
    args: { config: anyValue("Its entry in `beacons`.") },
    run({ config }, context) {
      const entries = asList(config).flatMap((item) => (isDict(item) ? [...item] : []));
      return definition.poll(bind("beacon", definition, [], new Map(entries)), context);
    },
  });
