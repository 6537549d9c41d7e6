// The newer style of `module.run`: each function is a key, with a list of its arguments.
import { ArgumentError, messageOf, UserError } from "../../../shared/errors.ts";
import {
  type ApplyContext,
  change,
  failed,
  type Plan,
  type Report,
  type StateContext,
} from "../../../shared/functions/state.ts";
import { functionOf, listedCall } from "../../../shared/state/module-calls.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Dict, isDict, type Value } from "../../../shared/values/value.ts";
import { callAsStep } from "./journalled.ts";
import { causeIn, hasBadStatus, isSuccess } from "./verdict.ts";

const describe = (value: Value): string => str(isDict(value) ? (value.get("comment") ?? "Success") : value);

async function callAll(calls: ReadonlyMap<string, Value>, context: ApplyContext): Promise<Report> {
  const changes: Dict = new Map();
  const [failures, successes]: [string[], string[]] = [[], []];
  for (const [key, written] of calls) {
    const { function: name, args, kwargs } = listedCall(key, written);
    try {
      const value = await callAsStep(context, name, args, kwargs);
      // Salt overlooks `result: False` in this style. A step of an orchestration must not.
      if (context.journal ? !isSuccess(value) : hasBadStatus(value))
        failures.push(`'${key}' failed: ${causeIn(value)}`);
      else {
        changes.set(key, value);
        successes.push(`${key}: ${describe(value)}`);
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      failures.push(`'${key}' failed: ${error.message}`);
      // As in Salt, a call with the wrong arguments does not keep the next from being made.
      if (!(error instanceof ArgumentError)) break;
    }
  }
  return { result: !failures.length, changes, comment: [...failures, ...successes].join(", ") };
}

export async function planListed(written: Dict, { functions }: StateContext): Promise<Plan> {
  const keys = [...written.keys()].map(str);
  const extra = { name: keys };
  const problems = keys.filter((key) => !key.includes(".")).map((key) => `'${key}' is no function: list it under one.`);
  for (const key of keys.filter((one) => one.includes("."))) {
    await functions.get(functionOf(key)).catch((error: unknown) => problems.push(messageOf(error)));
  }
  if (problems.length) return { ...failed(problems.join("\n")), extra };
  const calls = new Map([...written].map(([key, value]) => [str(key), value]));
  return { ...change({}, (context) => callAll(calls, context), `Would call ${keys.join(", ")}.`), extra };
}
