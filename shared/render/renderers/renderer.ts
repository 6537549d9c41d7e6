import { type Place, UserError } from "../../errors.ts";
import type { FileClient } from "../../files/client.ts";
import type { Context } from "../../functions/context.ts";
import { type Dict, typeName, type Value } from "../../values/value.ts";
import type { Places } from "../places.ts";

export interface RenderRequest {
  /** The file's content. Bytes are decoded here. */
  readonly source: string | Uint8Array;
  /** Its path below the roots, such as `web/init.sls`; else any name for it in messages. */
  readonly path: string;
  /** The dotted name of a state, pillar or orchestration file. */
  readonly sls?: string;
  /** Where its imports come from, through `context.files`. Default `context.saltenv`. */
  readonly saltenv?: string;
  /** For pillar files: where imports come from. The functions that they call keep the context's files. */
  readonly files?: FileClient;
  /** More variables for templates, over the usual ones: `context` and `defaults`, `source`, `name`, `data`, `tag`. */
  readonly variables?: Dict;
  /** `renderSls`: the pipe for a file with no `#!` line; default the `renderer` option. `renderText`: default `jinja`. */
  readonly renderer?: string;
}

/** What one renderer hands to the next. */
export interface Stage {
  readonly data: Value;
  /** While `data` is text: the place that each of its lines came from. */
  readonly origin: (line: number) => Place;
  /** All that `origin` goes by, beside the text, for `isSame`. Absent if that is not known. */
  readonly trail?: () => unknown[];
  /** Once it is loaded: the places of its keys and items. */
  readonly places?: Places;
}

export type Renderer = (stage: Stage, request: RenderRequest, context: Context) => Stage | Promise<Stage>;

export function textOf({ data }: Stage, renderer: string, { path }: RenderRequest): string {
  if (typeof data === "string") return data;
  const reason = `The renderer '${renderer}' takes text, and the one before it gave a ${typeName(data)}.`;
  throw new UserError(`${reason} Check the order in the #! line.`, { file: path, line: 1 });
}
