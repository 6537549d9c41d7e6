// What `sys.doc`, the runners' documentation and the reference say about a definition.
import { fnmatch, isGlob } from "../values/fnmatch.ts";
import { repr } from "../values/repr.ts";
import { type Data, toValue, type Value } from "../values/value.ts";
import type { Arg } from "./args.ts";
import type { Signature } from "./bind.ts";
import type { Documented } from "./function.ts";
import type { Catalogue } from "./registry.ts";

export type Described = Signature & Documented;

export interface ArgumentDescription {
  /** With `*` or `**` in front if it takes the rest. */
  readonly name: string;
  readonly role: Arg<unknown>["role"];
  readonly type: string;
  /** As Python prints it. Absent when there is none. */
  readonly fallback?: string;
  readonly doc: string;
}

const STARS: Partial<Record<Arg<unknown>["role"], string>> = { rest: "*", keywords: "**" };

const fallbackOf = (arg: Arg<unknown>): Value => toValue(arg.fallback as Data);

export const describeArguments = ({ args }: Signature): ArgumentDescription[] =>
  Object.entries(args).map(([name, arg]) => ({
    name: (STARS[arg.role] ?? "") + name,
    role: arg.role,
    type: arg.type,
    fallback: arg.fallback === undefined ? undefined : repr(fallbackOf(arg)),
    doc: arg.doc,
  }));

/** Such as `grains.get(key, default='', delimiter=':')`. */
export function signatureOf(name: string, definition: Signature): string {
  const written = describeArguments(definition).map(({ name, role, fallback }) =>
    role === "optional" || role === "unsupported" ? `${name}=${fallback ?? "None"}` : name,
  );
  return `${name}(${written.join(", ")})`;
}

function argumentLine({ name, role, type, doc }: ArgumentDescription): string {
  if (role === "unsupported") return `${name} (not supported): ${doc}`;
  return `${name}${role === "keywords" ? "" : ` (${type})`}${doc && `: ${doc}`}`;
}

/** The text that `sys.doc` prints. */
export function describe(name: string, definition: Described): string {
  const lines = describeArguments(definition).map((arg) => `    ${argumentLine(arg)}`);
  const parts = [definition.summary, signatureOf(name, definition), lines.join("\n"), definition.notes];
  return parts.filter(Boolean).join("\n\n");
}

/** The shape that `sys.argspec` gives. */
export function argumentSpec({ args }: Signature): Data {
  const entries = Object.entries(args);
  const named = entries.filter(([, { role }]) => !STARS[role]);
  const firstOptional = named.findIndex(([, { role }]) => role !== "required");
  const has = (wanted: string): true | null => entries.some(([, { role }]) => role === wanted) || null;
  return {
    args: named.length ? named.map(([name]) => name) : null,
    defaults: firstOptional < 0 ? null : named.slice(firstOptional).map(([, arg]) => fallbackOf(arg)),
    varargs: has("rest"),
    kwargs: has("keywords"),
  };
}

/** The definitions that any of the patterns names, sorted: a module, a full name or a glob. No pattern names all. */
export async function select<D>(catalogue: Catalogue<D>, patterns: readonly string[]): Promise<Map<string, D>> {
  if (patterns.length === 0 || patterns.includes("")) return catalogue.all();
  const found = new Map<string, D>();
  for (const pattern of patterns) {
    const [module = "", own] = pattern.split(".");
    const candidates = await (isGlob(module) ? catalogue.all() : catalogue.module(module));
    for (const [name, definition] of candidates) {
      if ((!own && !isGlob(module)) || fnmatch(name, pattern)) found.set(name, definition);
    }
  }
  return new Map([...found].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Each selected name with its documentation. */
export async function describeAll(
  catalogue: Catalogue<Described>,
  patterns: readonly string[],
): Promise<Map<string, string>> {
  return new Map([...(await select(catalogue, patterns))].map(([name, one]) => [name, describe(name, one)]));
}
