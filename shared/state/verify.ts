// The faults in high data that keep a whole run from starting.
import { describePlace } from "../errors.ts";
import { repr, str } from "../values/repr.ts";
import { type Dict, isDict, isList, typeName, type Value } from "../values/value.ts";
import { complain, declarationsOf, firstEntry, type High, inSls, isHidden, writtenAt } from "./high.ts";

const CHECKED = new Set<Value>(["require", "watch", "prereq", "onchanges"]);

/** For each id: the module of its last checked requisite, and the kind of each target that this names. */
type Needs = Map<Value, { readonly module: string; readonly targets: Map<Value, Value> }>;

export function describeBadTarget(target: Value): string | undefined {
  const [kind, name] = firstEntry(target) ?? ["id", target];
  if (isList(name) || isDict(name)) return `lists ${repr(target)}. Write each target as 'MODULE: ID', or as an ID.`;
  if (!isDict(target) && typeof target !== "string") return `lists ${repr(target)}. Put an ID like that in quotes.`;
  const [module, fun] = str(kind).split(".");
  return fun === undefined ? undefined : `names '${str(kind)}: ${str(name)}'. Did you mean '${module}: ${str(name)}'?`;
}

function verifyRequisite(high: High, id: Value, module: string, item: Dict, needs: Needs): void {
  const [key, written] = firstEntry(item) ?? ["", null];
  const body = high.ids.get(id) ?? new Map();
  const fault = (what: string): void =>
    complain(high, `'${str(key)}' of the ID '${str(id)}'${inSls(body)} ${what}`, writtenAt.get(item));
  if (item.size > 1) fault(`has ${repr([...item.keys()][1] ?? "")} beside it. Start each argument with '- '.`);
  if (!isList(written)) {
    fault("must be a list: start each target with '- '.");
    return;
  }
  const targets = new Map<Value, Value>();
  needs.set(id, { module, targets });
  for (const target of written) {
    const problem = describeBadTarget(target);
    if (problem) fault(problem);
    const [kind, name] = firstEntry(target) ?? ["id", target];
    targets.set(name, kind);
    const other = needs.get(name);
    if (other?.module !== kind || other.targets.get(id) !== module) continue;
    const place = writtenAt.get(high.ids.get(name) ?? body);
    const at = place ? ` (${describePlace(place)})` : "";
    fault(name === id ? "is recursive: it names itself." : `is recursive: '${str(name)}'${at} waits for it in turn.`);
  }
}

function verifyDeclaration(high: High, id: Value, body: Dict, [module, list]: [string, Value[]], needs: Needs): void {
  const name = `The '${module}' state of the ID '${str(id)}'${inSls(body)}`;
  const fault = (what: string, at: Dict | Value[] = list): void => complain(high, `${name} ${what}`, writtenAt.get(at));
  const functions = list.filter((item) => typeof item === "string");
  const spaced = functions.find((fun) => fun.trim().includes(" "));
  if (spaced !== undefined) fault(`lists '${spaced}'. If that is an argument, a colon is missing after its name.`);
  else if (functions.length > 1) fault(`names several functions: ${functions.join(", ")}. Does an argument lack ': '?`);
  else if (!functions.length && module !== "require" && module !== "watch") fault("names no function.");
  for (const item of list) {
    const [key = null, value] = firstEntry(item) ?? [];
    if (!isDict(item)) continue;
    if (key === "names" && !isList(value)) fault("must give 'names' a list.", item);
    if (CHECKED.has(key)) verifyRequisite(high, id, module, item, needs);
  }
}

/** Adds to `high.errors`. */
export function verifyHigh(high: High): void {
  const needs: Needs = new Map();
  for (const [id, body] of high.ids) {
    if (isHidden(id)) continue;
    if (typeof id !== "string") {
      const reason = `The ID '${str(id)}'${inSls(body)} is read as ${typeName(id)}, not as text. Put it in quotes.`;
      complain(high, reason, writtenAt.get(body));
    }
    for (const declaration of declarationsOf(body)) verifyDeclaration(high, id, body, declaration, needs);
  }
}
