import { splitKeyword } from "../cli/arguments.ts";
import { type Dict, isDict } from "../values/value.ts";
import type { Signature } from "./bind.ts";
import type { Call } from "./fleet.ts";

/** Salt's clients also send keyword arguments among the positional ones: as `name=value`, or marked `__kwarg__`. */
export function withKeywords(call: Call, { args: table }: Signature): Call {
  const takesAny = Object.values(table).some(({ role }) => role === "keywords");
  const kwargs: Dict = new Map(call.kwargs);
  const args = call.args.filter((item) => {
    const pair = typeof item === "string" ? splitKeyword(item) : undefined;
    const isMarked = isDict(item) && item.get("__kwarg__") === true;
    if (isMarked) for (const [name, value] of item) kwargs.set(name, value);
    else if (pair && (takesAny || Object.hasOwn(table, pair[0]))) kwargs.set(...pair);
    else return true;
    return false;
  });
  kwargs.delete("__kwarg__");
  return { ...call, args, kwargs };
}
