// A Python function's signature as a table of arguments, so that binding, `sys.doc` and `master lint` know it.
import { type Arg, type ArgTable, anyValue, type Bound, keywords, optional, rest } from "../functions/args.ts";
import type { Documented } from "../functions/function.ts";
import type { Dict, Value } from "../values/value.ts";

type Parameter = [name: string, role: "required" | "optional" | "rest" | "keywords", fallback?: Value];

export type Described = [name: string, doc: string, parameters: Parameter[], output: string | null];

function argOf([, role, fallback]: Parameter): Arg<unknown> {
  if (role === "keywords") return keywords("");
  if (role === "rest") return rest(anyValue());
  return role === "required" ? anyValue() : { ...optional(anyValue()), fallback };
}

export const tableOf = (parameters: readonly Parameter[]): ArgTable =>
  Object.fromEntries(parameters.map((parameter) => [parameter[0], argOf(parameter)]));

export function documentedBy(doc: string): Documented {
  const [summary = "", notes] = doc.split(/\n\s*\n(.*)/s);
  return { summary, notes };
}

/** Takes bound arguments apart again. Defaults are left to Python, where they may be objects that cannot cross. */
export function unbind(table: ArgTable, bound: Bound<ArgTable>): { named: Dict; more: Value[]; extra: Dict } {
  const parts = { named: new Map() as Dict, more: [] as Value[], extra: new Map() as Dict };
  for (const [name, { role, fallback }] of Object.entries(table)) {
    const value = bound[name];
    if (role === "rest") parts.more = value as Value[];
    else if (role === "keywords") parts.extra = new Map(value as Dict);
    else if (value !== fallback) parts.named.set(name, value as Value);
  }
  return parts;
}
