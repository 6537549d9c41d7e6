// From high data to one low chunk for each state and name, in the order of the run.
import type { Place } from "../errors.ts";
import { asList, type Dict, equal, float, isDict, isInt, numeric, type Value } from "../values/value.ts";
import { declarationsOf, firstEntry, type High, isHidden, writtenAt } from "./high.ts";
import { field, type Low, PLACE } from "./low.ts";

/** How far behind every numbered state `order: last` lies. Negative orders count back from there. */
const LAST = 1_000_000;

const storedPlace = ({ file, line }: Place): Dict =>
  new Map<Value, Value>().set("file", file).set("line", line ?? null);

function placesOf(list: Value[]): Dict | undefined {
  const own = writtenAt.get(list);
  const places: Dict = new Map();
  for (const item of list.filter(isDict)) {
    const place = writtenAt.get(item);
    if (place) for (const key of item.keys()) places.set(key, storedPlace(place));
  }
  return own && storedPlace(own).set("arguments", places);
}

function distinct(names: readonly Value[]): Value[] {
  const mappings = names.filter(isDict);
  return [...new Set(names)].filter((name) => !isDict(name) || mappings.find((one) => equal(one, name)) === name);
}

/** An entry of `names` is a name, or a name with arguments of its own. */
function named(shared: Low, entry: Value, position: number): Low {
  const [name, own] = firstEntry(entry) ?? [entry, null];
  const low = new Map(shared).set("name", name);
  for (const item of asList(own).filter(isDict)) for (const [key, value] of item) low.set(key, value);
  return low.set("name_order", position + 1);
}

function lowerDeclaration(id: Value, body: Dict, module: string, list: Value[]): Low[] {
  const low: Low = new Map<Value, Value>().set("state", module).set("name", id);
  for (const key of ["__sls__", "__env__"]) if (body.has(key)) low.set(key, body.get(key) ?? null);
  low.set("__id__", id);
  let names: Value[] = [];
  for (const item of list.filter(isDict)) {
    for (const [key, value] of item) {
      if (key === "names") names = names.concat(asList(value));
      else if (key === "name") low.set(key, typeof value === "string" ? value : id);
      else if (key !== "state") low.set(key, value);
    }
  }
  const fun = list.find((item) => typeof item === "string");
  if (fun === undefined) return [];
  const places = placesOf(list);
  if (places) low.set(PLACE, places);
  const lows = names.length ? distinct(names).map((entry, position) => named(low, entry, position)) : [low];
  return lows.map((one) => one.set("fun", fun));
}

/** Turns `order` into a number. `unordered` is where the states that have none go. */
function settleOrder(low: Low, unordered: number): number {
  const written = low.get("order");
  const word = written === "first" ? 0 : written === "last" ? unordered + LAST : unordered;
  let order = Number(numeric(written) ?? word);
  const position = written === undefined ? undefined : low.get("name_order");
  if (typeof position === "number") {
    order += position / 10000;
    low.delete("name_order");
  }
  if (order < 0) order += unordered + LAST;
  low.set("order", position === undefined ? order : float(order));
  return order;
}

function inOrder(lows: readonly Low[]): Low[] {
  let unordered = 1;
  for (const order of lows.map((low) => low.get("order"))) {
    if (isInt(order) && order >= unordered) unordered = Number(order) + 100;
  }
  const keyed = lows.map((low) => {
    const tie = field(low, "state") + field(low, "name") + field(low, "fun");
    return { low, order: settleOrder(low, unordered), tie };
  });
  return keyed.sort((a, b) => a.order - b.order || Number(a.tie > b.tie) - Number(a.tie < b.tie)).map(({ low }) => low);
}

export function lower({ ids }: High): Low[] {
  const declared = [...ids].filter(([id]) => !isHidden(id));
  return inOrder(
    declared.flatMap(([id, body]) => declarationsOf(body).flatMap((one) => lowerDeclaration(id, body, ...one))),
  );
}
