// Salt's permission lists, read into rules.
import { messageOf, UserError } from "../../shared/errors.ts";
import { compileRegex, type PyRegex } from "../../shared/values/regex.ts";
import { repr, str } from "../../shared/values/repr.ts";
import { asList, isDict, isList, type Value } from "../../shared/values/value.ts";
import type { Given } from "./given.ts";
import type { Side } from "./principal.ts";

/** An argument with no pattern must be given, and may be anything. */
interface Shape {
  readonly args: readonly (PyRegex | undefined)[];
  readonly kwargs: ReadonlyMap<string, PyRegex | undefined>;
}

interface Grant {
  readonly pattern: string;
  /** The arguments must have one of these. Without, any will do. */
  readonly shapes?: readonly Shape[];
}

/** `on` is a compound target, or `@` and `runner`, `wheel` or a module. */
export interface Rule {
  readonly on: string;
  readonly grants: readonly Grant[];
}

export const EVERYTHING: readonly Value[] = [".*", "@runner", "@wheel", "@jobs"];

function patternOf(value: Value): PyRegex {
  if (value === null || isList(value) || isDict(value)) throw new UserError(`${repr(value)} must be a pattern.`);
  try {
    return compileRegex(str(value));
  } catch (error) {
    throw new UserError(`${messageOf(error)} '.*' matches anything.`);
  }
}

function onlyEntry(value: Value): [string, Value] {
  const [entry, another] = isDict(value) ? value : [];
  if (entry && !another) return [str(entry[0]), entry[1]];
  throw new UserError(`${repr(value)} must be text, or a mapping with one key. Check its indentation.`);
}

function shapeOf(value: Value): Shape {
  const [args, kwargs] = isDict(value) ? [value.get("args") ?? [], value.get("kwargs") ?? new Map()] : [];
  const isKnown = isDict(value) && [...value.keys()].every((key) => key === "args" || key === "kwargs");
  if (!isKnown || !isList(args) || !isDict(kwargs)) {
    throw new UserError(`${repr(value)} must be a mapping with the list 'args', the mapping 'kwargs', or both.`);
  }
  const orAny = (one: Value): PyRegex | undefined => (one === null ? undefined : patternOf(one));
  return { args: args.map(orAny), kwargs: new Map([...kwargs].map(([name, one]) => [str(name), orAny(one)])) };
}

function grantOf(value: Value): Grant {
  const [pattern, shapes] = typeof value === "string" ? [value] : onlyEntry(value);
  patternOf(pattern);
  return shapes === undefined ? { pattern } : { pattern, shapes: asList(shapes).map(shapeOf) };
}

function ruleOf(entry: Value): Rule {
  if (typeof entry === "string") {
    return entry.startsWith("@") ? { on: entry, grants: [{ pattern: ".*" }] } : { on: "*", grants: [grantOf(entry)] };
  }
  const [on, grants] = onlyEntry(entry);
  if (on.startsWith("ldap(")) throw new UserError("A target of the form ldap(...) is not supported. Use a nodegroup.");
  return { on: on.trim(), grants: asList(grants).map(grantOf) };
}

const hasShape = ({ args, kwargs }: Shape, given: Given): boolean => {
  const fits = (pattern: PyRegex | undefined, value: Value | undefined): boolean =>
    value !== undefined && pattern?.match(str(value)) !== null;
  return (
    args.every((pattern, index) => fits(pattern, given.at(index))) &&
    [...kwargs].every(([name, pattern]) => fits(pattern, given.named(name)))
  );
};

/** A call's arguments; or `"some"` to ask whether any would do, or `"all"` whether all would. */
export type Arguments = Given | "some" | "all";

const allows = ({ grants }: Rule, name: string, given: Arguments): boolean =>
  grants.some(({ pattern, shapes }) => {
    if (!compileRegex(pattern).match(name)) return false;
    return !shapes || (typeof given === "string" ? given === "some" : shapes.some((shape) => hasShape(shape, given)));
  });

const isWhole = ({ on, grants }: Rule): boolean =>
  on === "*" && grants.some(({ pattern, shapes }) => !shapes && /^\^?\.[*+]\$?$/.test(pattern));

export class Permissions {
  readonly #onMaster: readonly Rule[];
  readonly #onMinions: readonly Rule[];
  /** Whether every function may run on every minion. */
  readonly runsAnything: boolean;
  /** The targets that the holder is limited to. With none, no minion is hidden. */
  readonly limits: readonly string[];

  /** A list with one faulty entry is refused whole: leaving the entry out might lift a limit. */
  constructor(readonly written: readonly Value[]) {
    const rules = written.map(ruleOf);
    this.#onMaster = rules.filter(({ on }) => on.startsWith("@"));
    this.#onMinions = rules.filter(({ on }) => !on.startsWith("@"));
    this.runsAnything = this.#onMinions.some(isWhole);
    this.limits = this.runsAnything ? [] : [...new Set(this.#onMinions.flatMap(({ on }) => (on === "*" ? [] : on)))];
  }

  get reachesMinions(): boolean {
    return this.#onMinions.length > 0;
  }

  /** The targets on which an execution function may run. As in Salt, whoever runs jobs may ask after them. */
  targetsFor(name: string, given: Arguments): string[] {
    const granted = this.#onMinions.filter((rule) => allows(rule, name, given)).map(({ on }) => on);
    if (name !== "saltutil.find_job" || !this.reachesMinions) return granted;
    return [...granted, ...(this.limits.length ? this.limits : ["*"])];
  }

  /** Below `@runner` a pattern is tried on the whole name, and below a module's name on the rest of it. */
  mayCall(side: Side, name: string, given: Arguments): boolean {
    const [, module, rest] = /^(\w+)\.(\w+)$/.exec(name) ?? [];
    return this.#onMaster.some((rule) => {
      if (rule.on === `@${side}` || rule.on === `@${side}s`) return allows(rule, name, given);
      return rest !== undefined && rule.on === `@${module}` && allows(rule, rest, given);
    });
  }
}
