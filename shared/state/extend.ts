// `extend` and `exclude`, and the look-up of declarations that they share with the `_in` requisites.
import { fnmatch } from "../values/fnmatch.ts";
import { didYouMean } from "../values/nearest.ts";
import { str } from "../values/repr.ts";
import { asList, type Dict, isDict, isList, type Value } from "../values/value.ts";
import { argument, complain, declarationsOf, firstEntry, type High, inSls, keyOf, writtenAt } from "./high.ts";
import { ADDITIVE } from "./keywords.ts";

export interface Declaration {
  readonly id: Value;
  readonly module: string;
  readonly list: Value[];
}

export function addTo<Key, Item>(index: Map<Key, Item[]>, key: Key, item: Item): void {
  const items = index.get(key);
  if (items) items.push(item);
  else index.set(key, [item]);
}

/** Finds declarations by id, and through indexes that are built when first needed. */
export class Declarations {
  #index?: Record<"name" | "argument" | "sls", Map<Value, Declaration[]>>;

  constructor(private readonly high: High) {}

  by(what: "name" | "argument" | "sls", value: Value): Declaration[] {
    if (!this.#index) {
      this.#index = { name: new Map(), argument: new Map(), sls: new Map() };
      for (const [id, body] of this.high.ids) {
        for (const declaration of this.ofId(id)) {
          addTo(this.#index.sls, body.get("__sls__") ?? null, declaration);
          for (const entry of declaration.list.map(firstEntry)) {
            if (entry) addTo(this.#index[entry[0] === "name" ? "name" : "argument"], entry[1], declaration);
          }
        }
      }
    }
    return this.#index[what].get(value) ?? [];
  }

  ofId(id: Value): Declaration[] {
    return declarationsOf(this.high.ids.get(id) ?? new Map()).map(([module, list]) => ({ id, module, list }));
  }

  /** A module's declarations with this id, or else this name, or else any argument of this value. */
  find(module: string, name: Value): Declaration[] {
    for (const candidates of [() => this.ofId(name), () => this.by("name", name), () => this.by("argument", name)]) {
      const found = new Set(candidates().filter((one) => one.module === module));
      if (found.size) return [...found];
    }
    return [];
  }

  /** Why `find` did not give exactly one. */
  describeMiss(module: string, name: Value): string {
    const found = this.find(module, name).map(({ id }) => `'${str(id)}'`);
    if (found.length) return `it could mean ${found.join(" or ")}. Name one by its ID.`;
    const [other] = this.ofId(name);
    if (other) return `that ID has no '${module}' state. Did you mean '${other.module}: ${str(name)}'?`;
    const guess = didYouMean(str(name), [...this.high.ids.keys()].map(str));
    return `no state of this run has that ID or name.${guess || " Is an include missing?"}`;
  }
}

/** Lays one function name or argument over a declaration. */
export function extendWith(list: Value[], item: Value): void {
  const [key, value] = firstEntry(item) ?? [];
  const replaces = (old: Value): boolean => {
    if (typeof item === "string") return typeof old === "string";
    return key !== undefined && (keyOf(old) === key || (key === "name" && keyOf(old) === "names"));
  };
  if (!list.some(replaces)) {
    list.push(item);
    return;
  }
  for (const [index, old] of list.entries()) {
    if (!replaces(old)) continue;
    const adds = isDict(old) && typeof key === "string" && ADDITIVE.has(key);
    list[index] = adds ? argument(key, [...asList(old.get(key)), ...asList(value)], writtenAt.get(old)) : item;
  }
}

const excluded = ({ exclusions }: High, kind: "sls" | "id"): Value[] =>
  exclusions.flatMap((item) => {
    const [key, value] = firstEntry(item) ?? ["sls", item];
    return key === kind ? [value] : [];
  });

/** Tells whether an id's SLS is excluded. Such a file extends nothing either. */
export function inExcludedSls(high: High): (body: Dict) => boolean {
  const patterns = excluded(high, "sls").map(str);
  return (body) => body.has("__sls__") && patterns.some((pattern) => fnmatch(str(body.get("__sls__") ?? ""), pattern));
}

export function applyExclusions(high: High): void {
  const isExcluded = inExcludedSls(high);
  for (const [id, body] of high.ids) if (isExcluded(body)) high.ids.delete(id);
  for (const id of excluded(high, "id")) high.ids.delete(id);
}

export function applyExtensions(high: High): void {
  const declarations = new Declarations(high);
  const isExcluded = inExcludedSls(high);
  for (const [name, body] of high.extensions.splice(0)) {
    const states = declarationsOf(body);
    const [module] = states[0] ?? [];
    if (module === undefined || isExcluded(body)) continue;
    const ids = high.ids.has(name) ? [name] : declarations.find(module, name).map(({ id }) => id);
    const target = ids.length === 1 ? high.ids.get(ids[0] ?? null) : undefined;
    if (!target) {
      const why = declarations.describeMiss(module, name);
      complain(high, `Cannot extend ID '${str(name)}'${inSls(body)}: ${why}`, writtenAt.get(body));
      continue;
    }
    for (const [state, list] of states) {
      const old = target.get(state);
      if (isList(old)) for (const item of list) extendWith(old, item);
      else target.set(state, list);
    }
  }
}
