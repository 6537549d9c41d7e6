import fs from "node:fs";
import { parseSaltUrl } from "../../../shared/files/url.ts";
import { type Bound, dict, optional, text } from "../../../shared/functions/args.ts";
import type { StateContext } from "../../../shared/functions/state.ts";
import { renderText } from "../../../shared/render/pipeline.ts";
import { PLACE } from "../../../shared/state/low.ts";
import { clone, type Dict, markAllOrdered, toDict, type Value } from "../../../shared/values/value.ts";
import { accumulatedFor } from "./accumulators.ts";
import type { Source } from "./content.ts";
import { modeText, type Permissions } from "./permissions.ts";

export const templateArguments = {
  template: optional(text("Render it with this engine: `jinja` or `py`.")),
  defaults: optional(dict("Variables for the template.")),
  context: optional(dict("Variables for the template, over `defaults`.")),
};

type Templated = Bound<typeof templateArguments> & Permissions;

function variablesFor(name: string, source: Source | string, args: Templated, context: StateContext): Dict {
  const { user = null, group = null, mode } = args;
  const own = {
    name,
    source: typeof source === "string" ? null : source.name,
    user,
    group,
    mode: mode === undefined ? null : modeText(mode),
  };
  const gathered = [...accumulatedFor(name, context)].map(([key, { texts }]): [Value, Value] => [key, texts]);
  const given: Dict = markAllOrdered(clone(new Map([...(args.defaults ?? []), ...(args.context ?? [])])));
  if (gathered.length) given.set("accumulator", new Map(gathered));
  // As in Salt, arguments that the state has no use for reach its template too, which may change them.
  const variables: Dict = new Map();
  const put = (value: Value, key: Value): unknown => variables.set(key, value);
  context.state.written.forEach((value, key) => {
    if (key !== PLACE) put(clone(value), key);
  });
  toDict(own).set("context", given).forEach(put);
  given.forEach(put);
  return variables;
}

/** Renders a source, or a text given in the state, for the file `name`. */
export async function render(
  name: string,
  source: Source | string,
  args: Templated,
  context: StateContext,
): Promise<string> {
  const request = { variables: variablesFor(name, source, args, context), renderer: args.template };
  if (typeof source === "string") return renderText(context, { ...request, source, path: `the contents of ${name}` });
  const url = parseSaltUrl(source.name);
  const bytes =
    (url && (await context.files.read(url.path, url.saltenv ?? context.saltenv))) ??
    fs.readFileSync(await source.fetch());
  return renderText(context, { ...request, source: bytes, path: url?.path ?? source.name, saltenv: url?.saltenv });
}
