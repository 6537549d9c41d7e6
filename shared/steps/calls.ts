import { parseCallArguments } from "../cli/arguments.ts";
import type { Call } from "../functions/fleet.ts";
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
