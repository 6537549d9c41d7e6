import type { Context } from "../functions/context.ts";
import type { Value } from "../values/value.ts";
import type { Low } from "./low.ts";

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

/** Renders SLS files with the context's pillar, and compiles them for `runStates`. */
export async function compileSls(_context: Context, _request: CompileRequest): Promise<Compiled> {
  return { states: [], errors: ["Not built yet."] };
}

/** The high data of `state.show_sls`. */
export async function showSls(_context: Context, _request: CompileRequest): Promise<{ high: Low; errors: string[] }> {
  return { high: new Map(), errors: ["Not built yet."] };
}
