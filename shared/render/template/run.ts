// Gives the Jinja engine all that makes a template Salt's: variables, functions, filters and files.
import type { Context } from "../../functions/context.ts";
import { decodeText } from "../../host/text.ts";
import { type Origin, type RenderedTemplate, renderTemplate } from "../../jinja/render.ts";
import type { Dict, Value } from "../../values/value.ts";
import { saltFilters } from "../filters/table.ts";
import { renderOptions } from "../render.options.ts";
import { parseJsonFrom } from "../renderers/data.ts";
import type { RenderRequest } from "../renderers/renderer.ts";
import { loadYaml } from "../yaml/load.ts";
import { SaltObject } from "./salt-object.ts";
import { templateVariables } from "./variables.ts";

const PARSERS = {
  yaml: (text: string, origin: Origin): Value => loadYaml(text, { origin }),
  json: parseJsonFrom,
};

export async function runTemplate(
  source: string,
  options: Dict,
  request: RenderRequest,
  outer: Context,
): Promise<RenderedTemplate> {
  const [saltenv, files] = [request.saltenv || outer.saltenv, request.files ?? outer.files];
  const context = saltenv === outer.saltenv && files === outer.files ? outer : { ...outer, saltenv, files };
  const salt = new SaltObject(request.files ? outer : context);
  await salt.prepareFor(source);

  async function load(path: string): Promise<string | undefined> {
    const bytes = await context.files.read(path, context.saltenv);
    const text = bytes && decodeText(bytes, path);
    if (text) await salt.prepareFor(text);
    return text;
  }

  return renderTemplate(source, {
    file: request.path,
    variables: await templateVariables(source, request, context, salt),
    options,
    allowUndefined: renderOptions.read(context.config).allow_undefined,
    load,
    filters: saltFilters(context),
    parsers: PARSERS,
    profile: (label, seconds) => context.log.debug(`Rendering '${label}' took ${seconds.toFixed(6)} s`),
  });
}
