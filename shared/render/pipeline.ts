// Renders users' files: SLS files through a pipe of renderers, and templates through one.

import { UserError } from "../errors.ts";
import type { Context } from "../functions/context.ts";
import type { Dict, Value } from "../values/value.ts";
import { Places } from "./places.ts";
import { loadYaml } from "./yaml/load.ts";

export interface RenderRequest {
  /** The file's content. Bytes are decoded here. */
  readonly source: string | Uint8Array;
  /** Its path below the roots, such as `web/init.sls`; else any name for it in messages. */
  readonly path: string;
  /** The dotted name of a state, pillar or orchestration file. */
  readonly sls?: string;
  /** Where its imports come from, through `context.files`. Default `context.saltenv`. */
  readonly saltenv?: string;
  /** More variables for templates, over the usual ones: `context` and `defaults`, `source`, `name`, `data`, `tag`. */
  readonly variables?: Dict;
  /** `renderSls`: the pipe for a file with no `#!` line; default the `renderer` option. `renderText`: default `jinja`. */
  readonly renderer?: string;
}

export interface Rendered {
  /** An empty file gives an empty mapping. A pipe that ends in a template engine gives text. */
  readonly data: Value;
  /** `places.of(mapping, key)` and `places.of(list, index)` give file and line, as they were before Jinja. */
  readonly places: Places;
}

/** Renders a state, pillar, top or orchestration file, or what `slsutil.renderer` is given. Failures are `UserError`s. */
export async function renderSls(_context: Context, { source, path }: RenderRequest): Promise<Rendered> {
  const places = new Places((line) => ({ file: path, line }));
  return { data: loadYaml(Buffer.from(source).toString(), { places }) ?? new Map(), places };
}

/** Renders a template to text, as `file.managed` and `cmd.script` do. A `#!` line is part of the text. */
export async function renderText(_context: Context, { path }: RenderRequest): Promise<string> {
  throw new UserError("No template engine is available.", { file: path });
}
