// Slots: arguments such as `__slot__:salt:cmd.run(hostname) ~ .conf`, which get their value just before a state runs.
import { UserError } from "../errors.ts";
import { call } from "../functions/call.ts";
import type { StateContext } from "../functions/state.ts";
import { lookup } from "../values/path.ts";
import { type Dict, isDict, isList, typeName, type Value } from "../values/value.ts";
import type { SlotResolver } from "./hooks.ts";

const PREFIX = "__slot__:";

/** Quoted text, an escaped character, or any other character. */
const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|./gs;

export interface SlotScope {
  readonly context: StateContext;
  readonly results: ReadonlyMap<Value, Dict>;
  readonly kinds?: Readonly<Record<string, SlotResolver>>;
}

const isSlot = (value: Value): value is string => typeof value === "string" && value.startsWith(PREFIX);

/** Slots are found in an argument, in its items or values, and in the values of mappings among its items. */
export function hasSlots(value: Value): boolean {
  if (isDict(value)) return [...value.values()].some(isSlot);
  return isList(value) ? value.some((item) => !isList(item) && hasSlots(item)) : isSlot(value);
}

function unquote(token: string): string {
  if (token.length === 1) return token.trim();
  const [quote] = token;
  if (quote === "\\") return token.slice(1);
  return token.slice(1, -1).replace(/\\(.)/gs, (whole, next) => (next === quote || next === "\\" ? next : whole));
}

/** Splits at each `separator` that is outside quotes and brackets. */
function splitOutside(text: string, separator: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const token of text.match(TOKEN) ?? []) {
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth--;
    if (token === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/** As in Salt, every argument is text, and blanks outside quotes are dropped. */
const word = (text: string): string => (text.match(TOKEN) ?? []).map(unquote).join("");

const callFunction: SlotResolver = async (text, _results, context) => {
  const [, name, inside, path] = /^([\w.]+)\s*\((.*)\)(?:\.(.+))?$/s.exec(text) ?? [];
  if (name === undefined) throw new UserError(`The slot '${text}' must read 'module.function(arguments)'.`);
  const args: Value[] = [];
  const kwargs: Dict = new Map();
  for (const written of splitOutside(inside ?? "", ",").filter((part) => part.trim())) {
    const [first = "", ...rest] = splitOutside(written, "=");
    if (rest.length) kwargs.set(word(first), word(rest.join("=")));
    else args.push(word(first));
  }
  const value = await call(context, name, args, kwargs);
  return path === undefined ? value : (lookup(value, path, ".") ?? null);
};

async function resolveSlot(slot: Value, { context, results, kinds }: SlotScope): Promise<Value> {
  if (!isSlot(slot)) return slot;
  const [kind = "", ...rest] = slot.slice(PREFIX.length).split(":");
  const known = new Map(Object.entries({ salt: callFunction, ...kinds }));
  const resolve = known.get(kind);
  if (!resolve) throw new UserError(`The slot '${slot}' is of no known kind: use ${[...known.keys()].join(" or ")}.`);
  const [text = "", ...appended] = splitOutside(rest.join(":"), "~");
  const value = await resolve(text.trim(), results, context);
  if (!appended.length) return value;
  if (typeof value === "string") return value + appended.join("~").trim();
  context.log.warning(`The slot '${slot}' gave a ${typeName(value)}, so the text after '~' was not appended.`);
  return value;
}

async function mapValues(dict: Dict, change: (value: Value) => Promise<Value>): Promise<Dict> {
  const made: Dict = new Map();
  for (const [key, value] of dict) made.set(key, await change(value));
  return made;
}

/** A copy of an argument with its slots resolved, one after another. */
export async function resolveSlots(value: Value, scope: SlotScope): Promise<Value> {
  if (!hasSlots(value)) return value;
  if (isDict(value)) return mapValues(value, (item) => resolveSlot(item, scope));
  if (!isList(value)) return resolveSlot(value, scope);
  const items: Value[] = [];
  for (const item of value) items.push(isList(item) ? item : await resolveSlots(item, scope));
  return items;
}

export const resolveArguments = (args: Dict, scope: SlotScope): Promise<Dict> =>
  mapValues(args, (value) => resolveSlots(value, scope));
