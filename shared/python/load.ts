// Makes definitions of a Python module's functions.
import type { Definitions, Kind, Loaded, Source } from "../custom/language.ts";
import { UserError } from "../errors.ts";
import type { WritingContext } from "../functions/context.ts";
import { type FunctionDefinition, withStatus } from "../functions/function.ts";
import { type Dict, isDict, isList, numeric, toDict, type Value } from "../values/value.ts";
import { askPython } from "./request.ts";
import { type Described, documentedBy, tableOf, unbind } from "./signature.ts";
import { type Located, locate, origins } from "./source.ts";
import { pythonState } from "./states.ts";

/** A template that hands over a list or a mapping sees what the function did to it, as in Salt. */
function carryBack(given: Value | undefined, changed: Value): void {
  if (isList(given) && isList(changed)) {
    given.length = 0;
    for (const item of changed) given.push(item);
  } else if (isDict(given) && isDict(changed)) {
    given.clear();
    for (const [key, item] of changed) given.set(key, item);
  }
}

const published = ({ job }: WritingContext): Dict =>
  toDict({ __pub_fun: job.function, __pub_jid: job.jid, __pub_pid: process.pid, __pub_user: job.user });

function pythonFunction(
  source: Located,
  module: string,
  [own, doc, parameters, output]: Described,
): FunctionDefinition {
  const args = source.kind === "grains" ? {} : tableOf(parameters);
  return {
    ...documentedBy(doc),
    args,
    output: output ?? undefined,
    async run(bound, context) {
      const { named, more, extra } = unbind(args, bound);
      const keywords = context.job.function === `${module}.${own}` ? new Map([...extra, ...published(context)]) : extra;
      const answer = await askPython(context, { method: "call", source, params: [own, named, more, keywords] });
      const [value, status, changed] = answer as [Value, Value, Dict];
      for (const [name, after] of changed) carryBack(named.get(name), after);
      return withStatus(value, Number(numeric(status) ?? 0));
    },
  };
}

export async function loadPython<K extends Kind>(
  found: Source<K>,
  context: WritingContext,
): Promise<Loaded<Definitions[K]>> {
  const source = locate(found, context.config);
  const answer = await askPython(context, { method: "load", source });
  if (typeof answer === "string") {
    return { name: source.name, declined: true, problem: new UserError(answer, { file: source.file }) };
  }
  const [name, functions] = answer as [string, Described[]];
  const watches = functions.some(([own]) => own === "mod_watch");
  const definitions = new Map<string, Definitions[K]>();
  for (const one of functions) {
    const definition = source.kind === "states" ? pythonState(source, one, watches) : pythonFunction(source, name, one);
    origins.set(definition, [source, one[0]]);
    definitions.set(one[0], definition as Definitions[K]);
  }
  return { name, definitions };
}
