// The older style of `module.run`: `name` is the function, and the state's other arguments are its arguments.
import { UserError } from "../../../shared/errors.ts";
import type { FunctionDefinition } from "../../../shared/functions/function.ts";
import { change, type Plan, type StateContext } from "../../../shared/functions/state.ts";
import { about } from "../../../shared/state/graph.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Dict, isDict, isList, type Value } from "../../../shared/values/value.ts";
import { callAsStep } from "./journalled.ts";
import { causeIn, isSuccess } from "./verdict.ts";

interface Request {
  readonly args: Value[];
  readonly kwargs: Dict;
  /** The arguments that the function does not take. */
  readonly unknown: string[];
}

/** The state has these names for itself, so the function's are written with `m_` before them. */
const RENAMED = /^m_(name|names|fun|state|saltenv)$/;

function requestFor({ args: table, aliases = {} }: FunctionDefinition, written: Dict): Request {
  const names = Object.keys(table);
  const restAt = names.findIndex((name) => table[name]?.role === "rest");
  const request: Request = { args: [], kwargs: new Map(), unknown: [] };
  for (const [key, value] of written) {
    const name = str(key).replace(RENAMED, "$1");
    const role = Object.hasOwn(table, name) ? table[name]?.role : undefined;
    if (role === "rest" || (!role && name === "args" && restAt >= 0)) {
      if (!isList(value)) throw new UserError(`'${name}' must be a list.`);
      request.args.push(...value);
    } else if (role === "keywords" || (!role && name === "kwargs")) {
      if (!isDict(value)) throw new UserError(`'${name}' must be a mapping.`);
      for (const entry of value) request.kwargs.set(...entry);
    } else if (role || Object.hasOwn(aliases, name)) request.kwargs.set(name, value);
    else request.unknown.push(name);
  }
  // What comes before `*args` must then be given by position too.
  const leading = request.args.length ? names.slice(0, restAt) : [];
  request.args.unshift(...leading.map((name) => request.kwargs.get(name) ?? null));
  for (const name of leading) request.kwargs.delete(name);
  return request;
}

export async function planNamed(name: string, written: Dict, { functions, state }: StateContext): Promise<Plan> {
  const definition = await functions.get(name);
  const { args, kwargs, unknown } = requestFor(definition, written);
  const warnings = unknown.map((key) => {
    const guess = didYouMean(key, Object.keys(definition.args));
    return about(state.written, key, `${name} has no argument '${key}'.${guess} It was left out.`);
  });
  const plan = change(
    {},
    async (context) => {
      const ret = await callAsStep(context, name, args, kwargs);
      const result = isSuccess(ret);
      return { result, changes: { ret }, comment: result ? `Called ${name}.` : `${name} failed: ${causeIn(ret)}` };
    },
    `Would call ${name}.`,
  );
  return { ...plan, warnings };
}
