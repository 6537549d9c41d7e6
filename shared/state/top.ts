// Top files, of states and of pillar: reading them, and finding what they give a minion.
import { type Place, UserError } from "../errors.ts";
import type { FileClient } from "../files/client.ts";
import { repr, str } from "../values/repr.ts";
import { asList, type Dict, isDict, isList, type Value } from "../values/value.ts";
import { expandSls, findSls } from "./sls-names.ts";

export interface TopRule {
  readonly target: string;
  /** Its `- match:`. A rule without one is a compound target. */
  readonly type?: string;
  readonly names: readonly string[];
  /** Its other `- key: value` items in order: `order`, `ignore_missing`, `subfilter`, or `ENVIRONMENT: sls`. */
  readonly settings: readonly (readonly [string, Value])[];
  readonly place: Place;
}

/** Environment to target to rule. */
export type Top = Map<string, Map<string, TopRule>>;

/** Renders the file at a path of an environment. */
export type RenderTop = (path: string, saltenv: string) => Promise<Value>;

export function readRule(target: string, items: Value, place: Place): TopRule {
  const names: string[] = [];
  const settings: [string, Value][] = [];
  let type: string | undefined;
  if (items === null || isDict(items)) {
    throw new UserError(`The target '${target}' must hold a list of SLS names, each after a '- '.`, place);
  }
  for (const item of asList(items)) {
    if (item === "" || isList(item)) throw new UserError(`The target '${target}' lists ${repr(item)}.`, place);
    if (isDict(item)) {
      for (const [key, value] of item) {
        if (value === null) throw new UserError(`'${str(key)}' under the target '${target}' has no value.`, place);
        if (key === "match") type = str(value);
        else settings.push([str(key), value]);
      }
    } else if (item !== null) names.push(str(item));
  }
  return { target, type, names, settings, place };
}

function readTop(data: Dict, place: Place): Top {
  const top: Top = new Map();
  for (const [saltenv, targets] of data) {
    if (saltenv === "include" || targets === null) continue;
    if (!isDict(targets)) {
      throw new UserError(`The environment '${str(saltenv)}' must map targets to lists of SLS names.`, place);
    }
    const rules = [...targets].map(([target, items]) => readRule(str(target), items, place));
    top.set(str(saltenv), new Map(rules.map((rule) => [rule.target, rule])));
  }
  return top;
}

/** One environment's top file and then those that it includes; none if it has no top file. A bad one throws. */
export async function readTops(files: FileClient, path: string, saltenv: string, render: RenderTop): Promise<Top[]> {
  const tops: Top[] = [];
  const paths = new Set((await files.stat(path, saltenv)) ? [path] : []);
  for (const file of paths) {
    const data = (await render(file, saltenv)) ?? new Map();
    if (!isDict(data)) throw new UserError("A top file must map environments to targets.", { file });
    tops.push(readTop(data, { file }));
    for (const pattern of asList(data.get("include"))) {
      for (const name of await expandSls(files, str(pattern), saltenv)) {
        const included = await findSls(files, name, saltenv);
        if (included) paths.add(included);
      }
    }
  }
  return tops;
}

/** One top of several. A later rule for the same target replaces the earlier, unless `join` makes one of the two. */
export function overlayTops(tops: readonly Top[], join = (_old: TopRule, rule: TopRule): TopRule => rule): Top {
  const merged: Top = new Map();
  for (const [saltenv, rules] of tops.flatMap((top) => [...top])) {
    const section = merged.get(saltenv) ?? new Map<string, TopRule>();
    for (const [target, rule] of rules) {
      const old = section.get(target);
      section.set(target, old ? join(old, rule) : rule);
    }
    if (section.size) merged.set(saltenv, section);
  }
  return merged;
}
