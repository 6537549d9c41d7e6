// Salt's high data: each id maps state modules to lists that hold a function's name and one-key mappings.
import { type Place, UserError } from "../errors.ts";
import type { Places } from "../render/places.ts";
import { str } from "../values/repr.ts";
import { type Dict, isDict, isList, type Value } from "../values/value.ts";

/** A tree as it was rendered, before `extend` and `exclude` are applied. */
export interface High {
  readonly ids: Map<Value, Dict>;
  readonly extensions: (readonly [id: Value, body: Dict])[];
  readonly exclusions: Value[];
  readonly errors: string[];
}

export interface Origin {
  /** Absent for data that came from no SLS file. */
  readonly sls?: string;
  readonly saltenv?: string;
  readonly place?: Place;
  readonly places?: Places;
}

/** Where bodies, declarations and arguments were written. It is kept aside so that they have Salt's exact shape. */
export const writtenAt = new WeakMap<Dict | Value[], Place | undefined>();

export const emptyHigh = (): High => ({ ids: new Map(), extensions: [], exclusions: [], errors: [] });

export function complain(high: High, reason: string, place: Place | undefined): void {
  high.errors.push(new UserError(reason, place).message);
}

export const isHidden = (key: Value): boolean => typeof key === "string" && key.startsWith("__");

export const firstEntry = (item: Value | undefined): [Value, Value] | undefined =>
  isDict(item) ? item.entries().next().value : undefined;

export const keyOf = (argument: Value | undefined): Value | undefined => firstEntry(argument)?.[0];

export const inSls = (body: Dict): string => (body.has("__sls__") ? ` in SLS '${str(body.get("__sls__") ?? "")}'` : "");

/** The well-formed declarations of an id: each state module, with its list. */
export function declarationsOf(body: Dict): [string, Value[]][] {
  const found: [string, Value[]][] = [];
  for (const [module, list] of body) if (!isHidden(module) && isList(list)) found.push([str(module), list]);
  return found;
}

export function argument(key: Value, value: Value, place: Place | undefined): Dict {
  const made: Dict = new Map([[key, value]]);
  writtenAt.set(made, place);
  return made;
}

/** A copy, because the rendered list may be shared through a YAML anchor. */
function readDeclaration(list: Value[], place: Place | undefined, { places }: Origin): Value[] {
  const copy = list.map((item, index) => {
    if (!isDict(item)) return item;
    const own: Dict = new Map(item);
    writtenAt.set(own, places?.of(list, index) ?? place);
    return own;
  });
  writtenAt.set(copy, place);
  return copy;
}

/** Brings each way to write an id's states to `{module: [...arguments, function]}`. */
function readBody(high: High, id: Value, written: Value, place: Place | undefined, origin: Origin): Dict | undefined {
  const isShort = typeof written === "string" && written.includes(".");
  const states = isShort ? new Map<Value, Value>([[written, []]]) : written;
  const name = `The ID '${str(id)}'${origin.sls ? ` in SLS '${origin.sls}'` : ""}`;
  if (!isDict(states)) {
    complain(high, `${name} must hold states, as in 'file.managed:' with a list of arguments below it.`, place);
    return undefined;
  }
  const body: Dict = new Map();
  for (const [key, list] of states) {
    const at = origin.places?.of(states, key) ?? place;
    const [module = "", fun] = str(key).split(".");
    if (isHidden(key)) body.set(key, list);
    else if (list === null) complain(high, `${name} gives '${str(key)}' no arguments: leave out its colon.`, at);
    else if (!isList(list)) complain(high, `${name} must give '${str(key)}' a list: start each line with '- '.`, at);
    else if (body.has(module)) complain(high, `${name} has two '${module}' states. Give each an ID of its own.`, at);
    else {
      const declaration = readDeclaration(list, at, origin);
      if (fun !== undefined) declaration.push(fun);
      body.set(module, declaration);
    }
  }
  if (origin.sls !== undefined && !body.has("__sls__")) body.set("__sls__", origin.sls);
  if (origin.saltenv !== undefined && !body.has("__env__")) body.set("__env__", origin.saltenv);
  writtenAt.set(body, place);
  return body;
}

function readExtensions(high: High, written: Value, place: Place | undefined, origin: Origin): void {
  if (!isDict(written)) {
    complain(high, "'extend' must map IDs to states.", place);
    return;
  }
  for (const [id, states] of written) {
    const body = readBody(high, id, states, origin.places?.of(written, id) ?? place, origin);
    if (body) high.extensions.push([id, body]);
  }
}

function addId(high: High, id: Value, body: Dict): void {
  const other = high.ids.get(id);
  if (!other) {
    high.ids.set(id, body);
    return;
  }
  const [first, second] = [other, body].map(
    (one) => `${str(one.get("__env__") ?? "")}:${str(one.get("__sls__") ?? "")}`,
  );
  const line = writtenAt.get(other)?.line;
  const where = `in SLS '${first}'${line ? ` (line ${line})` : ""} and in SLS '${second}'`;
  complain(high, `The ID '${str(id)}' is declared ${where}. Rename one, or use 'extend'.`, writtenAt.get(body));
}

/** Adds all but the `include` of one rendered file, and gives the bodies of its ids. */
export function addDeclarations(high: High, data: Dict, origin: Origin): Dict[] {
  const added: Dict[] = [];
  for (const [id, written] of data) {
    const place = origin.places?.of(data, id) ?? origin.place;
    if (id === "extend") readExtensions(high, written, place, origin);
    else if (id === "__extend__" && isList(written))
      for (const one of written) readExtensions(high, one, place, origin);
    else if (id === "exclude" || id === "__exclude__") {
      if (isList(written)) high.exclusions.push(...written);
      else complain(high, "'exclude' must be a list of 'sls: NAME' and 'id: ID'.", place);
    } else if (id !== "include") {
      const body = readBody(high, id, written, place, origin);
      if (!body) continue;
      addId(high, id, body);
      added.push(body);
    }
  }
  return added;
}

/** As `state.show_sls` prints it. */
export function shownHigh({ ids, extensions, exclusions }: High): Dict {
  const shown: Dict = new Map(ids);
  const extended = extensions.map(([id, body]): Dict => new Map([[id, body]]));
  if (extended.length) shown.set("__extend__", extended);
  if (exclusions.length) shown.set("__exclude__", exclusions);
  return shown;
}
