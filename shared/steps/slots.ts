// `__slot__:step:result(ID)` is an earlier step's whole result, and `__slot__:step:output(ID, MINION)` what it returned.
// Either may be followed by `.key.key`.
import { UserError } from "../errors.ts";
import type { SlotResolver } from "../state/hooks.ts";
import { didYouMean } from "../values/nearest.ts";
import { lookup } from "../values/path.ts";
import { str } from "../values/repr.ts";
import { type Dict, isDict, type Value } from "../values/value.ts";

const FORM = /^\s*(result|output)\(\s*("[^"]*"|'[^']*'|[^,)]+?)\s*(?:,\s*(\S+?)\s*)?\)(?:\.(.+?))?\s*$/;

const unquoted = (word: string): string => word.replace(/^(["'])(.*)\1$/, "$2");

function resultOf(id: string, results: ReadonlyMap<Value, Dict>): Dict {
  const idOf = (result: Dict): string => str(result.get("__id__") ?? "");
  const [found, another] = [...results.values()].filter((result) => idOf(result) === id);
  if (another) throw new UserError(`More than one state has the id '${id}', so a slot cannot name its result.`);
  if (found) return found;
  const hint = didYouMean(id, [...results.values()].map(idOf)) || " Make this step `require` it.";
  throw new UserError(`The step '${id}' has not run yet, so a slot cannot use its result.${hint}`);
}

function outputOf(id: string, result: Dict, minion: string | undefined): Value {
  if (result.get("result") === false) throw new UserError(`The step '${id}' failed, so it has no output to use.`);
  const changes = result.get("changes") ?? null;
  const returns = isDict(changes) ? changes.get("ret") : undefined;
  const onMinions = isDict(returns) && result.has("__jid__");
  if (minion === undefined && !onMinions) {
    return isDict(changes) && changes.has("return") ? (changes.get("return") ?? null) : (returns ?? changes);
  }
  const all: Dict = isDict(returns) ? returns : new Map();
  const found = minion === undefined ? (all.size === 1 ? [...all.values()][0] : undefined) : all.get(minion);
  if (found !== undefined) return found;
  const names = [...all.keys()].map(str).join(", ") || "no minion";
  throw new UserError(`The step '${id}' has output from ${names}. Name one of them: output(${id}, MINION).`);
}

export const stepSlot: SlotResolver = (text, results) => {
  const [, form, written = "", minion, path] = FORM.exec(text) ?? [];
  if (!form || (form === "result" && minion)) {
    throw new UserError(`The slot 'step:${text}' must read result(ID), output(ID) or output(ID, MINION).`);
  }
  const id = unquoted(written);
  const result = resultOf(id, results);
  const whole = form === "result" ? result : outputOf(id, result, minion && unquoted(minion));
  const found = path === undefined ? whole : lookup(whole, path, ".");
  if (found === undefined) throw new UserError(`The ${form} of the step '${id}' has no '${path}'.`);
  return found;
};
