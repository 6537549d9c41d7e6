import type { Context } from "../../functions/context.ts";
import { type Dict, truthy } from "../../values/value.ts";
import { renderOptions } from "../render.options.ts";
import { type Renderer, type RenderRequest, textOf } from "./renderer.ts";

/** Text with none of these comes out of Jinja as it went in, so the engine need not be loaded for it. */
const NEEDS_ENGINE = /\{[{%#]|\r|#jinja2:/;

let engine: typeof import("../template/run.ts") | undefined;

function settings({ config }: Context, { sls, variables }: RenderRequest): Dict {
  const options = renderOptions.read(config);
  const made: Dict = new Map(truthy(sls ?? variables?.get("sls")) ? options.jinja_sls_env : options.jinja_env);
  if (options.jinja_trim_blocks) made.set("trim_blocks", true);
  if (options.jinja_lstrip_blocks) made.set("lstrip_blocks", true);
  return made;
}

export const jinja: Renderer = async (stage, request, context) => {
  const source = textOf(stage, "jinja", request);
  const options = settings(context, request);
  if (!options.size && !NEEDS_ENGINE.test(source)) return stage;
  engine ??= await import("../template/run.ts");
  const { text, origin, trail } = await engine.runTemplate(source, options, request, context);
  return { data: text, origin, trail };
};
