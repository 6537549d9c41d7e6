import { parseCallArguments } from "../cli/arguments.ts";
import { ArgumentError } from "../errors.ts";
import type { Call } from "../functions/fleet.ts";
import { str } from "../values/repr.ts";
import { asList, type Dict, isDict, type Value } from "../values/value.ts";

/** The keyword arguments that an item of `arg` stands for: `key=value`, or a mapping marked `__kwarg__`. */
function keywordsIn(item: Value): Dict | undefined {
  if (isDict(item) && item.get("__kwarg__") === true) return new Map([...item].filter(([key]) => key !== "__kwarg__"));
  const found = typeof item === "string" && item.includes("=") ? parseCallArguments([item]).kwargs : undefined;
  return found?.size ? found : undefined;
}

/** A call from Salt's `arg` and `kwarg`. Later mappings of keyword arguments win. */
export function callOf(name: string, arg: Value | undefined, ...more: (Dict | undefined)[]): Call {
  const args: Value[] = [];
  const named: Dict[] = [];
  for (const item of asList(arg)) {
    const keywords = keywordsIn(item);
    if (keywords) named.push(keywords);
    else args.push(item);
  }
  return { function: name, args, kwargs: new Map([...named, ...more].flatMap((one) => [...(one ?? [])])) };
}

/** The call of a `salt.function`, whose `arg` may be text. */
export const minionCall = (name: string, arg: Value | undefined, kwarg: Dict | undefined): Call =>
  callOf(name, typeof arg === "string" ? arg.split(/\s+/).filter(Boolean) : arg, kwarg);

function readRunner(id: string, written: Value): Call {
  const parts = asList(written);
  const fields: Dict = new Map(parts.flatMap((part) => (isDict(part) ? [...part] : [])));
  const kwarg = fields.get("kwarg") ?? new Map();
  const known = [...fields.keys()].every((key) => ["name", "arg", "kwarg"].includes(str(key)));
  if (!parts.every(isDict) || !isDict(kwarg) || !known) {
    throw new ArgumentError(`The runner '${id}' takes 'name', 'arg' (a list) and 'kwarg' (a mapping), and no more.`);
  }
  return callOf(str(fields.get("name") ?? id), fields.get("arg"), kwarg);
}

/** The `runners` of `salt.parallel_runners`, each with its id. */
export function readRunners(runners: Value): [string, Call][] {
  if (typeof runners === "string") return [[runners, readRunner(runners, null)]];
  if (!isDict(runners)) throw new ArgumentError("'runners' must be a runner's name, or a mapping of runners.");
  return [...runners].map(([id, written]) => [str(id), readRunner(str(id), written)]);
}
