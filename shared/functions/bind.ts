// Matches a call's positional and keyword arguments to a table, as Python would, and checks each.
import { ArgumentError } from "../errors.ts";
import { didYouMean } from "../values/nearest.ts";
import { repr, str } from "../values/repr.ts";
import { type Dict, Tuple, truthy, type Value } from "../values/value.ts";
import { type Arg, type ArgTable, type Bound, readAs } from "./args.ts";

export interface Signature<Table extends ArgTable = ArgTable> {
  readonly args: Table;
  /** Older spellings of keyword arguments, each with today's name. */
  readonly aliases?: Readonly<Record<string, string>>;
}

export interface Problem {
  readonly kind: "unknown" | "missing" | "invalid" | "unsupported" | "surplus";
  readonly argument: string;
  readonly message: string;
}

const isNamed = (arg: Arg<unknown>): boolean => arg.role !== "rest" && arg.role !== "keywords";

/** Gives each argument to an entry of the table, unchecked. */
export function assign(
  { args, aliases = {} }: Signature,
  positional: readonly Value[],
  named: Dict,
  problems: Problem[] = [],
): Map<string, Value> {
  const given = new Map<string, Value>();
  const extra: Dict = new Map();
  let used = 0;
  let takesExtra = false;
  for (const [name, { role }] of layoutOf(args).entries) {
    if (role === "keywords") takesExtra = given.set(name, extra).size > 0;
    else if (role === "rest") {
      given.set(name, positional.slice(used));
      used = positional.length;
    } else if (used < positional.length) given.set(name, positional[used++] ?? null);
  }
  if (used < positional.length) {
    const message = `it takes at most ${used} positional arguments, and got ${positional.length}.`;
    problems.push({ kind: "surplus", argument: "", message });
  }
  for (const [key, value] of named) {
    const written = str(key);
    const name = (Object.hasOwn(aliases, written) && aliases[written]) || written;
    const arg = Object.hasOwn(args, name) ? args[name] : undefined;
    if (arg && isNamed(arg)) {
      if (!given.has(name) || (given.get(name) === null && name !== written)) given.set(name, value);
      else if (name === written && !Object.values(aliases).includes(name)) {
        problems.push({ kind: "surplus", argument: name, message: `'${name}' is given twice.` });
      } else if (name === written && value !== null) given.set(name, value);
    } else if (takesExtra) extra.set(key, value);
    else {
      const message = `there is no argument '${written}'.${didYouMean(written, Object.keys(args))}`;
      problems.push({ kind: "unknown", argument: written, message });
    }
  }
  return given;
}

/** Reads one entry's value. What is wrong with it goes to `problems`. */
export function readArg(name: string, arg: Arg<unknown>, value: Value | undefined, problems: Problem[]): unknown {
  if (arg.role === "unsupported") {
    const message = `'${name}' is not supported: ${arg.doc}`;
    if (truthy(value)) problems.push({ kind: "unsupported", argument: name, message });
    return undefined;
  }
  if (value === undefined || (value === null && !arg.takesNone)) {
    if (arg.role === "required") problems.push({ kind: "missing", argument: name, message: `'${name}' is required.` });
    return arg.fallback;
  }
  const read = readAs(arg, value);
  if (read === undefined) {
    const got = arg.secret ? "" : `, not ${repr(value).slice(0, 200)}`;
    problems.push({ kind: "invalid", argument: name, message: `'${name}' must be ${arg.type}${got}.` });
  }
  return read;
}

interface Layout {
  readonly entries: readonly (readonly [string, Arg<unknown>])[];
  /** What a call with no arguments binds to. An object of many fields is quicker to copy than to fill, and to use. */
  readonly defaults: Readonly<Record<string, unknown>>;
  /** The arguments whose default is a list or a mapping, which a call could change for all later ones. */
  readonly changeable: readonly string[];
}

const isChangeable = (value: unknown): value is unknown[] | Map<unknown, unknown> =>
  value instanceof Map || (Array.isArray(value) && !(value instanceof Tuple));

/** Unlike `clone`, it leaves alone what is no value. */
function copyOf(value: unknown): unknown {
  if (!isChangeable(value)) return value;
  return Array.isArray(value) ? value.map(copyOf) : new Map(Array.from(value, ([key, item]) => [key, copyOf(item)]));
}

const layouts = new WeakMap<ArgTable, Layout>();

function layoutOf(table: ArgTable): Layout {
  let layout = layouts.get(table);
  if (!layout) {
    const entries = Object.entries(table);
    const defaults = Object.fromEntries(entries.map(([name, arg]) => [name, readArg(name, arg, undefined, [])]));
    layout = { entries, defaults, changeable: Object.keys(defaults).filter((name) => isChangeable(defaults[name])) };
    layouts.set(table, layout);
  }
  return layout;
}

/** Binds as far as it can, and lists every problem. */
export function tryBind<Table extends ArgTable>(
  signature: Signature<Table>,
  positional: readonly Value[],
  named: Dict,
): { bound: Bound<Table>; problems: Problem[] } {
  const problems: Problem[] = [];
  const given = assign(signature, positional, named, problems);
  const { entries, defaults, changeable } = layoutOf(signature.args);
  const bound: Record<string, unknown> = { ...defaults };
  for (const [name, arg] of entries) {
    const value = given.get(name);
    if (value !== undefined || arg.role === "required") bound[name] = readArg(name, arg, value, problems);
  }
  for (const name of changeable) if (bound[name] === defaults[name]) bound[name] = copyOf(defaults[name]);
  return { bound: bound as Bound<Table>, problems };
}

export function bind<Table extends ArgTable>(
  name: string,
  signature: Signature<Table>,
  positional: readonly Value[],
  named: Dict,
): Bound<Table> {
  const { bound, problems } = tryBind(signature, positional, named);
  if (problems.length) throw new ArgumentError(`${name}: ${problems.map(({ message }) => message).join(" ")}`);
  return bound;
}
