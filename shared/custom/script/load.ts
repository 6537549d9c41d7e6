// Custom modules in TypeScript and JavaScript.
import { UserError } from "../../errors.ts";
import type { WritingContext } from "../../functions/context.ts";
import type { FunctionDefinition } from "../../functions/function.ts";
import type { StateDefinition } from "../../functions/state.ts";
import { shownPath } from "../files.ts";
import type { Definitions, Kind, Loaded, Source } from "../language.ts";
import { guardFunction, guardState } from "./guard.ts";
import { Linker } from "./linker.ts";

type Fields = Readonly<Record<string, unknown>>;

/** The function that the default export is. */
const MAIN: Partial<Record<Kind, string>> = { pillar: "ext_pillar", beacons: "beacon", grains: "default" };

const linkers = new Map<Kind, { version: string; linker: Linker }>();

function linkerFor({ kind, version }: Source): Linker {
  const known = linkers.get(kind);
  if (known?.version === version && !known.linker.isStale) return known.linker;
  const linker = new Linker();
  linkers.set(kind, { version, linker });
  return linker;
}

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;

const isDefinition = (value: unknown): value is Fields =>
  isObject(value) && (typeof value.run === "function" || typeof value.plan === "function");

function check(name: string, definition: Fields, kind: Kind): void {
  if ("plan" in definition !== (kind === "states"))
    throw new Error(`'${name}' is a ${kind === "states" ? "function" : "state"}, and does not belong in _${kind}.`);
  if (typeof definition.summary !== "string") throw new Error(`'${name}' needs a 'summary'.`);
  if (!isObject(definition.args)) throw new Error(`'${name}' needs 'args'. For none, write args: {}.`);
  for (const [argument, arg] of Object.entries(definition.args)) {
    if (!isObject(arg) || typeof arg.read !== "function")
      throw new Error(`The argument '${argument}' of '${name}' must be such as text() or optional(flag()).`);
  }
}

function definitionsOf(exports: Fields, { kind, file }: Source, linker: Linker): Map<string, unknown> {
  const explain = (error: unknown): UserError => linker.explain(error, file);
  const definitions = new Map<string, unknown>();
  for (const [exported, definition] of Object.entries(exports)) {
    if (!isDefinition(definition)) continue;
    check(exported, definition, kind);
    const name = exported === "default" ? MAIN[kind] : exported;
    if (!name) throw new Error("A default export has no name to be called by. Write `export const NAME = ...`.");
    definitions.set(
      name,
      kind === "states"
        ? guardState(definition as unknown as StateDefinition, explain)
        : guardFunction(definition as unknown as FunctionDefinition, explain),
    );
  }
  return definitions;
}

export async function loadScript<K extends Kind>(
  source: Source<K>,
  context: WritingContext,
): Promise<Loaded<Definitions[K]>> {
  const linker = linkerFor(source);
  try {
    const exports = Object(linker.run(source.file)) as Fields;
    const name = exports.virtualName ?? source.name;
    if (typeof name !== "string" || !/^[^.]+$/.test(name)) throw new Error("'virtualName' must be a name with no dot.");
    const verdict = typeof exports.available === "function" ? await exports.available(context) : true;
    if (verdict === true)
      return { name, definitions: definitionsOf(exports, source, linker) as Map<string, Definitions[K]> };
    const why = typeof verdict === "string" ? verdict : "'available' did not give true.";
    return { name, declined: true, problem: new UserError(why, { file: shownPath(source.file) }) };
  } catch (error) {
    throw linker.explain(error, source.file);
  }
}
