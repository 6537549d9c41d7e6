// A Python state cannot be planned. It is called once: with Salt's test flag for a prediction, and without to apply.
import { UserError } from "../errors.ts";
import { type ArgTable, anyValue, type Bound, optional } from "../functions/args.ts";
import type { WritingContext } from "../functions/context.ts";
import { deferred, type Plan, type Report, type StateContext, type StateDefinition } from "../functions/state.ts";
import { withoutPlace } from "../state/low.ts";
import { str } from "../values/repr.ts";
import { asList, isDict, toValue, truthy, typeName, type Value } from "../values/value.ts";
import { askPython } from "./request.ts";
import { type Described, documentedBy, tableOf, unbind } from "./signature.ts";
import type { Located } from "./source.ts";
import { withTest } from "./with-options.ts";

const FIELDS = ["name", "result", "changes", "comment"];

function reportOf(returned: Value, name: string, { file }: Located): Report {
  const malformed = (fault: string): UserError =>
    new UserError(`${name}() returned ${fault}. A state returns a mapping with ${FIELDS.join(", ")}.`, { file });
  if (!isDict(returned)) throw malformed(`a ${typeName(returned)}`);
  const missing = FIELDS.filter((field) => !returned.has(field));
  if (missing.length) throw malformed(`no ${missing.join(" and no ")}`);
  const { result, changes, comment, warnings, ...extra } = Object.fromEntries(returned) as Record<string, Value>;
  if (!isDict(changes)) throw malformed("changes that are no mapping");
  return {
    result: result === null ? null : truthy(result),
    changes,
    comment: asList(comment).map(str).join("\n"),
    warnings: asList(warnings).map(str),
    extra,
  };
}

export function pythonState(source: Located, [own, doc, parameters]: Described, watches: boolean): StateDefinition {
  const declared = tableOf(parameters);
  const args: ArgTable = Object.hasOwn(declared, "name") ? declared : { ...declared, name: optional(anyValue()) };

  function planOf(name: string, bound: Bound<ArgTable>, planning: StateContext): Plan {
    const { named, extra } = unbind(args, bound);
    if (name !== own) {
      const triggers = (planning.state.triggers ?? []).map(({ written }) => withoutPlace(written));
      extra.set("sfun", own).set("__reqs__", toValue({ watch: triggers }));
      // What was written may equal the state's default, and not that of mod_watch.
      for (const [key, value] of planning.state.written) {
        if (Object.hasOwn(declared, str(key)) && !named.has(key)) named.set(key, value);
      }
    }
    const run = async (context: StateContext, test: boolean): Promise<Report> => {
      const request = { method: "state", source, params: [name, named, extra] } as const;
      return reportOf(await askPython(withTest(context, test) as StateContext & WritingContext, request), name, source);
    };
    return deferred(
      () => run(planning, true),
      (context) => run(context, false),
    );
  }

  return {
    ...documentedBy(doc),
    args,
    strict: true,
    plan: (bound, context) => planOf(own, bound, context),
    onWatch: watches ? (bound, context) => planOf("mod_watch", bound, context) : undefined,
  };
}
