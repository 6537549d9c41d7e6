// The calls that the arguments of a `module.run` stand for, in either of Salt's styles.
import { UserError } from "../errors.ts";
import type { Call } from "../functions/fleet.ts";
import type { FunctionDefinition } from "../functions/function.ts";
import { str } from "../values/repr.ts";
import { asList, type Dict, isDict, isList, type Value } from "../values/value.ts";

export const listsFunctions = (written: Dict): boolean => [...written.keys()].some((key) => str(key).includes("."));

/** One function can be listed twice, as `name:first` and `name:second`. */
export const functionOf = (key: string): string => key.split(":")[0] ?? "";

/** The newer style: a function is a key, with a list of its arguments. */
export const listedCall = (key: string, written: Value): Call => ({
  function: functionOf(key),
  args: asList(written).filter((item) => !isDict(item)),
  kwargs: new Map(asList(written).flatMap((item) => (isDict(item) ? [...item] : []))),
});

interface Request {
  readonly args: Value[];
  readonly kwargs: Dict;
  /** The arguments that the function does not take. */
  readonly unknown: string[];
}

/** The state has these names for itself, so the function's are written with `m_` before them. */
const RENAMED = /^m_(name|names|fun|state|saltenv)$/;

/** The older style: the state's own arguments are the function's. */
export function namedRequest({ args: table, aliases = {} }: FunctionDefinition, written: Dict): Request {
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
