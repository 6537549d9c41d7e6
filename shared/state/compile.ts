// From SLS names to the states of a run.
import type { Config } from "../config/config.ts";
import type { Context } from "../functions/context.ts";
import type { Dict, Value } from "../values/value.ts";
import { applyExclusions, applyExtensions } from "./extend.ts";
import { addDeclarations, declarationsOf, emptyHigh, type High, shownHigh } from "./high.ts";
import { type Low, NO_FUNCTION } from "./low.ts";
import { lower } from "./lower.ts";
import { mirrorRequisites } from "./mirror.ts";
import { stateOptions } from "./state.options.ts";
import { Tree } from "./tree.ts";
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
  /** In Salt's order; none if there are errors. */
  readonly states: Low[];
  /** Every error of the tree, each with its file and line. */
  readonly errors: string[];
}

/** Renders the SLS names or globs of each environment, with the context's pillar. */
export async function renderTree(context: Context, names: ReadonlyMap<string, readonly string[]>): Promise<High> {
  const tree = new Tree(context);
  for (const [saltenv, patterns] of names) for (const pattern of patterns) await tree.add(pattern, saltenv);
  return tree.high;
}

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

/** Renders SLS files with the context's pillar, and compiles them for `runStates`. */
export const compileSls = async (context: Context, request: CompileRequest): Promise<Compiled> =>
  compileHigh(context.config, await renderRequest(context, request), request.exclude);

/** The high data of `state.show_sls`. */
export async function showSls(context: Context, request: CompileRequest): Promise<{ high: Dict; errors: string[] }> {
  const high = await renderRequest(context, request);
  verifyHigh(high);
  return { high: shownHigh(high), errors: high.errors };
}
