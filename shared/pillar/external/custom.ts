// An ext_pillar from the tree's own `_pillar`.
import { customOf } from "../../custom/catalogue.ts";
import { UserError } from "../../errors.ts";
import { runDefinition } from "../../functions/call.ts";
import type { WritingContext } from "../../functions/context.ts";
import { clone, type Dict, isDict, isList, truthy, typeName, type Value } from "../../values/value.ts";
import type { Compilation } from "../compilation.ts";

/** Undefined if no custom module has that name. One that failed to load gives a source that fails. */
export async function customSource(
  compilation: Compilation,
  kind: string,
): Promise<((entry: Value, soFar: Dict) => Promise<Dict>) | undefined> {
  const context = compilation.context as WritingContext;
  const [catalogue, name] = [customOf(context, "pillar"), `${kind}.ext_pillar`];
  if (!(await catalogue.find(name)) && !catalogue.whyMissing(name)) return undefined;
  return async (entry, soFar) => {
    const own = clone(entry);
    const args = [context.config.id, clone(soFar), ...(isDict(own) ? [] : isList(own) ? own : [own])];
    const { value } = await runDefinition(name, await catalogue.get(name), context, args, isDict(own) ? own : {});
    if (isDict(value) || !truthy(value)) return isDict(value) ? value : new Map();
    throw new UserError(`It gave a ${typeName(value)}, and must give a mapping.`);
  };
}
