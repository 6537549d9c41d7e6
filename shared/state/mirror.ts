// The requisites that rewrite declarations: each `_in` becomes its mirror image on the target, and `use` copies.
import type { Place } from "../errors.ts";
import { str } from "../values/repr.ts";
import { asList, isDict, type Value } from "../values/value.ts";
import { type Declaration, Declarations, extendWith, inExcludedSls } from "./extend.ts";
import { argument, complain, firstEntry, type High, inSls, keyOf, writtenAt } from "./high.ts";
import { REWRITING } from "./keywords.ts";
import { describeBadTarget } from "./verify.ts";

const NOT_COPIED = new Set<Value | undefined>([
  ...REWRITING,
  ..."name names require watch onfail onfail_stop onchanges".split(" "),
  undefined,
]);

/** What is to be laid over each declaration. It is gathered first, so that `use` is not passed along a chain. */
class Edits {
  readonly #byList = new Map<Value[], Map<Value, Value>>();

  #of({ list }: Declaration): Map<Value, Value> {
    const edits = this.#byList.get(list) ?? new Map<Value, Value>();
    this.#byList.set(list, edits);
    return edits;
  }

  link(from: Declaration, requisite: string, to: Declaration, place: Place | undefined): void {
    const edits = this.#of(from);
    if (!edits.has(requisite)) edits.set(requisite, argument(requisite, [], place));
    asList(firstEntry(edits.get(requisite))?.[1]).push(new Map([[to.module, to.id]]));
  }

  copy(from: Declaration, to: Declaration): void {
    const own = new Set(to.list.map(keyOf));
    for (const item of from.list) {
      const key = keyOf(item);
      if (!NOT_COPIED.has(key) && !own.has(key)) this.#of(to).set(key ?? null, item);
    }
  }

  apply(): void {
    for (const [list, edits] of this.#byList) for (const item of edits.values()) extendWith(list, item);
  }
}

function rewrite(edits: Edits, key: string, own: Declaration, target: Declaration, place: Place | undefined): void {
  if (key === "use") edits.copy(target, own);
  else if (key === "use_in") edits.copy(own, target);
  else if (key === "prereq") edits.link(target, "prerequired", own, place);
  else edits.link(target, key.replace(/_in$/, ""), own, place);
  if (key === "prereq_in") edits.link(own, "prerequired", target, place);
}

/** `{file: a, pkg: b}` in place of a list is two targets. */
const targetsIn = (written: Value): Value[] =>
  isDict(written) ? [...written].map((entry) => new Map([entry])) : asList(written);

/** The declarations that a target names, or the reason why the run cannot start. */
function resolve(declarations: Declarations, key: string, target: Value): Declaration[] | string {
  if (target === null) return [];
  const problem = key === "prereq" ? undefined : describeBadTarget(target);
  if (problem) return problem;
  const [kind, name] = firstEntry(target) ?? ["id", target];
  if (kind === "sls") return declarations.by("sls", name);
  if (kind === "id") return [...declarations.ofId(name), ...declarations.by("name", name)].slice(0, 1);
  const found = declarations.find(str(kind), name);
  if (found.length === 1 || key === "prereq" || key.startsWith("use")) return found;
  return `cannot extend '${str(kind)}: ${str(name)}': ${declarations.describeMiss(str(kind), name)}`;
}

export function mirrorRequisites(high: High, disabled: readonly string[]): void {
  const declarations = new Declarations(high);
  const isExcluded = inExcludedSls(high);
  const edits = new Edits();
  for (const [id, body] of high.ids) {
    if (isExcluded(body)) continue;
    for (const own of declarations.ofId(id)) {
      for (const item of own.list) {
        const [key, written = null] = firstEntry(item) ?? [];
        if (!isDict(item) || typeof key !== "string" || !REWRITING.has(key) || disabled.includes(key)) continue;
        const place = writtenAt.get(item);
        for (const found of targetsIn(written).map((target) => resolve(declarations, key, target))) {
          if (typeof found === "string")
            complain(high, `'${key}' of the ID '${str(id)}'${inSls(body)} ${found}`, place);
          else for (const target of found) rewrite(edits, key, own, target, place);
        }
      }
    }
  }
  edits.apply();
}
