// Renders users' files: SLS files through a pipe of renderers, and templates through one.
import { type Place, UserError } from "../errors.ts";
import type { Context } from "../functions/context.ts";
import { decodeText } from "../host/text.ts";
import { didYouMean } from "../values/nearest.ts";
import type { Value } from "../values/value.ts";
import { Places } from "./places.ts";
import { renderOptions } from "./render.options.ts";
import { json, yaml } from "./renderers/data.ts";
import { jinja } from "./renderers/jinja.ts";
import type { Renderer, RenderRequest, Stage } from "./renderers/renderer.ts";

export type { RenderRequest };

export interface Rendered {
  /** An empty file gives an empty mapping. A pipe that ends in a template engine gives text. */
  readonly data: Value;
  /** `places.of(mapping, key)` and `places.of(list, index)` give file and line, as they were before Jinja. */
  readonly places: Places;
}

interface Entry {
  /** Whether `template:` may name it. */
  readonly isTemplate?: boolean;
  load(): Renderer | Promise<Renderer>;
}

const py: Renderer = async (stage, request, context) => (await context.python()).py(stage, request, context);

const RENDERERS = new Map<string, Entry>([
  ["jinja", { isTemplate: true, load: () => jinja }],
  ["py", { isTemplate: true, load: () => py }],
  ["yaml", { load: () => yaml }],
  ["json", { load: () => json }],
  ["gpg", { load: async () => (await import("./renderers/gpg.ts")).gpg }],
  ["nacl", { load: async () => (await import("./renderers/nacl.ts")).nacl }],
]);

const OLD_SPELLINGS = new Map([
  ["yaml_jinja", "jinja|yaml"],
  ["json_jinja", "jinja|json"],
]);

const loaded = new Map<Entry, Renderer>();

async function findRenderer(name: string, names: readonly string[], place: Place): Promise<Renderer> {
  const entry = names.includes(name) ? RENDERERS.get(name) : undefined;
  if (!entry) {
    const hint = didYouMean(name, names) || ` Here you can use: ${names.join(", ")}.`;
    throw new UserError(`The renderer '${name}' is not available.${hint}`, place);
  }
  const renderer = loaded.get(entry) ?? (await entry.load());
  loaded.set(entry, renderer);
  return renderer;
}

/** Finds every renderer before any runs: a template may have effects. */
async function findPipe(context: Context, pipe: string, place: Place): Promise<Renderer[]> {
  const { renderer_whitelist: only, renderer_blacklist: never } = renderOptions.read(context.config);
  const found: Renderer[] = [];
  for (const part of (OLD_SPELLINGS.get(pipe) ?? pipe).split("|")) {
    const [name = "", ...words] = part.trim().split(/\s+/);
    if (never.includes(name) || (only.length && !only.includes(name))) {
      throw new UserError(`The renderer '${name}' is ruled out by renderer_whitelist or renderer_blacklist.`, place);
    }
    found.push(await findRenderer(name, [...RENDERERS.keys()], place));
    if (words.length) throw new UserError(`The renderer '${name}' takes no option '${words.join(" ")}'.`, place);
  }
  return found;
}

function firstStage({ source, path }: RenderRequest): Stage & { readonly data: string } {
  const data = typeof source === "string" ? source.replace(/^\uFEFF/, "") : decodeText(source, path);
  return { data, origin: (line) => ({ file: path, line }), trail: () => [path] };
}

/** A file whose templates have run, and whose YAML may still have to be read. */
export interface Draft {
  /** Drafts for which `isSame` holds of this load to the same data and places. Absent if nothing is left to read. */
  readonly content?: unknown[];
  load(): Rendered;
}

const rendered = ({ data, places, origin }: Stage): Rendered => ({ data, places: places ?? new Places(origin) });

/** The half of `renderSls` that may have effects, or depend on more than the file. */
export async function draftSls(context: Context, request: RenderRequest): Promise<Draft> {
  const first = firstStage(request);
  if (!/\S/.test(first.data)) return { content: [], load: () => rendered({ ...first, data: new Map() }) };
  const shebang = /^#!(?!\/)(.*)/.exec(first.data)?.[1];
  const pipe = shebang ?? request.renderer ?? renderOptions.read(context.config).renderer;
  const named = { ...request, sls: request.sls ?? "" };
  const renderers = await findPipe(context, pipe.trim(), { file: request.path, line: shebang ? 1 : undefined });
  const endsInYaml = renderers.at(-1) === yaml;
  let stage: Stage = first;
  for (const render of endsInYaml ? renderers.slice(0, -1) : renderers) stage = await render(stage, named, context);
  if (!endsInYaml) return { load: () => rendered(stage) };
  return { content: stage.trail && [stage.data, stage.trail()], load: () => rendered(yaml(stage, named)) };
}

/** Renders a state, pillar, top or orchestration file, or what `slsutil.renderer` is given. Failures are `UserError`s. */
export const renderSls = async (context: Context, request: RenderRequest): Promise<Rendered> =>
  (await draftSls(context, request)).load();

const TEMPLATE_ENGINES = [...RENDERERS].flatMap(([name, { isTemplate }]) => (isTemplate ? [name] : []));

/** Renders a template to text, as `file.managed` and `cmd.script` do. A `#!` line is part of the text. */
export async function renderText(context: Context, request: RenderRequest): Promise<string> {
  const render = await findRenderer(request.renderer ?? "jinja", TEMPLATE_ENGINES, { file: request.path });
  return String((await render(firstStage(request), request, context)).data);
}

/** Decrypts the secrets in data that is loaded already, in place, with `gpg` or `nacl`. `name` names it in errors. */
export async function decryptData(context: Context, renderer: string, data: Value, name: string): Promise<Value> {
  const render = await findRenderer(renderer, ["gpg", "nacl"], { file: name });
  return (await render({ data, origin: () => ({ file: name }) }, { source: "", path: name }, context)).data;
}
