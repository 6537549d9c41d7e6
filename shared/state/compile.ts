// From SLS names to the states of a run.
import type { Config } from "../config/config.ts";
import type { Context } from "../functions/context.ts";
import { limits } from "../limits.ts";
import { repr } from "../values/repr.ts";
import { isSame } from "../values/same.ts";
import type { Dict, Value } from "../values/value.ts";
import { applyExclusions, applyExtensions } from "./extend.ts";
import { addDeclarations, declarationsOf, emptyHigh, type High, shownHigh } from "./high.ts";
import { type Low, NO_FUNCTION } from "./low.ts";
import { lower } from "./lower.ts";
import { mirrorRequisites } from "./mirror.ts";
import { stateOptions } from "./state.options.ts";
import { type Summaries, Tree } from "./tree.ts";
import { verifyHigh } from "./verify.ts";

export interface CompileRequest {
  /** SLS names or globs. */
  readonly sls: readonly string[];
  /** Default: the context's. */
  readonly saltenv?: string;
  /** SLS globs, `{sls: GLOB}` and `{id: ID}`. */
  readonly exclude?: readonly Value[];
}

export interface Compiled {
  /** In Salt's order; none if there are errors. A later run may get the same ones: copy what could be changed. */
  readonly states: Low[];
  /** Every error of the tree, each with its file and line. */
  readonly errors: string[];
}

/** SLS names or globs, by environment. */
type Names = ReadonlyMap<string, readonly string[]>;

async function grow(tree: Tree, names: Names): Promise<Tree> {
  for (const [saltenv, patterns] of names) for (const pattern of patterns) await tree.add(pattern, saltenv);
  return tree;
}

/** Renders with the context's pillar. */
export const renderTree = async (context: Context, names: Names): Promise<High> =>
  (await grow(new Tree(context), names)).toHigh();

export const renderRequest = (context: Context, { sls, saltenv = context.saltenv }: CompileRequest): Promise<High> =>
  renderTree(context, new Map([[saltenv, sls]]));

/** In Salt a declaration with no function fails alone, and does not keep the others from running. */
function markMissingFunctions({ ids }: High): void {
  for (const [, list] of [...ids.values()].flatMap(declarationsOf)) {
    if (!list.some((item) => typeof item === "string")) list.push(NO_FUNCTION);
  }
}

/** It uses up `high`. */
export function compileHigh(config: Config, high: High, exclude: readonly Value[] = []): Compiled {
  high.exclusions.push(...exclude);
  applyExtensions(high);
  markMissingFunctions(high);
  verifyHigh(high);
  mirrorRequisites(high, stateOptions.read(config).disabled_requisites);
  applyExclusions(high);
  return { states: high.errors.length ? [] : lower(high), errors: high.errors };
}

/** Compiles IDs and their states that are given as data. */
export function compileData(config: Config, data: Dict): Compiled {
  const high = emptyHigh();
  if (data.has("include")) high.errors.push("States that are given as data cannot have an 'include'.");
  addDeclarations(high, data, {});
  return compileHigh(config, high);
}

export interface CompiledTree extends Compiled {
  /** Whether its files declare nothing, before any exclusion. */
  readonly isEmpty: boolean;
}

/** The last tree that this process compiled, and all that went into it. */
let last: { settings: unknown[]; summaries: Summaries; outline: unknown[]; compiled: CompiledTree } | undefined;

/** Renders with the context's pillar, and compiles for `runStates` unless the last tree rendered to the same. */
export async function compileTree(
  context: Context,
  names: Names,
  exclude: readonly Value[] = [],
): Promise<CompiledTree> {
  const { config } = context;
  const settings = [repr([...exclude]), stateOptions.read(config).disabled_requisites, Object.values(limits)];
  const known = isSame(last?.settings, settings) ? last : undefined;
  const tree = await grow(new Tree(context, known?.summaries), names);
  const { summaries, outline } = tree;
  if (known && isSame(known.outline, outline)) return known.compiled;
  last = undefined;
  const high = tree.toHigh();
  const isEmpty = !high.ids.size && !high.extensions.length && !high.errors.length;
  const compiled = { ...compileHigh(config, high, exclude), isEmpty };
  last = { settings, summaries, outline, compiled };
  return compiled;
}

export const compileSls = (context: Context, request: CompileRequest): Promise<Compiled> =>
  compileTree(context, new Map([[request.saltenv ?? context.saltenv, request.sls]]), request.exclude);

/** The high data of `state.show_sls`. */
export async function showSls(context: Context, request: CompileRequest): Promise<{ high: Dict; errors: string[] }> {
  const high = await renderRequest(context, request);
  verifyHigh(high);
  return { high: shownHigh(high), errors: high.errors };
}
