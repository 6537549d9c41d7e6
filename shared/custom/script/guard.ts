// Stands between a user's definitions and the engine, which trusts the types that nobody may have checked here.
import type { UserError } from "../../errors.ts";
import { type FunctionDefinition, WithStatus } from "../../functions/function.ts";
import type { Plan, Report, StateContext, StateDefinition } from "../../functions/state.ts";
import { clone, type Data, Float, Tuple } from "../../values/value.ts";

type Explain = (error: unknown) => UserError;

async function explained<T>(explain: Explain, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw explain(error);
  }
}

/** What JavaScript has and Python's values lack would otherwise arrive as an empty mapping, or not at all. */
function asData(value: unknown, above: readonly unknown[] = []): Data {
  if (typeof value === "function" || typeof value === "symbol")
    throw new Error(`A result cannot hold a ${typeof value}.`);
  if (typeof value !== "object" || value === null) return value as Data;
  if (value instanceof Float || value instanceof Uint8Array || value instanceof Tuple) return value;
  if (value instanceof Promise) throw new Error("A result cannot hold a promise. Is an `await` missing?");
  if (value instanceof Date) return value.toISOString();
  if (above.includes(value)) throw new Error("A result cannot hold itself.");
  const within = [...above, value];
  if (Array.isArray(value) || value instanceof Set) return [...value].map((item) => asData(item, within));
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return new Map(entries.map(([key, item]) => [key, asData(item, within)]));
}

export const guardFunction = (definition: FunctionDefinition, explain: Explain): FunctionDefinition => ({
  ...definition,
  run: (args, context) =>
    explained(explain, async () => {
      const value = await definition.run(args, context);
      return value instanceof WithStatus ? new WithStatus(asData(value.value), value.retcode) : asData(value);
    }),
});

const withData = <R extends Report>(report: R): R =>
  report.changes === undefined ? report : { ...report, changes: asData(report.changes) };

/** The compiled state may serve later runs too. */
const withOwnState = <C extends StateContext>(context: C): C => ({
  ...context,
  state: { ...context.state, written: clone(context.state.written) },
});

function guardPlan(plan: Plan | undefined, explain: Explain): Plan {
  if (plan?.kind === "unchanged" || plan?.kind === "failed" || plan?.kind === "deferred") return withData(plan);
  if (plan?.kind !== "change" || typeof plan.apply !== "function")
    throw new Error("A plan must give unchanged(comment), failed(comment) or change(predicted, apply).");
  return {
    ...withData(plan),
    apply: (context) =>
      explained(explain, async () => {
        const report = await plan.apply(withOwnState(context));
        return typeof report === "object" && report ? withData(report) : undefined;
      }),
  };
}

export function guardState(definition: StateDefinition, explain: Explain): StateDefinition {
  const guarded =
    (plan: StateDefinition["plan"]): StateDefinition["plan"] =>
    (args, context) =>
      explained(explain, async () => guardPlan(await plan.call(definition, args, withOwnState(context)), explain));
  return { ...definition, plan: guarded(definition.plan), onWatch: definition.onWatch && guarded(definition.onWatch) };
}
