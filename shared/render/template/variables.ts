import { optionsDict } from "../../config/options-dict.ts";
import { type Context, perJob } from "../../functions/context.ts";
import type { Item } from "../../jinja/objects.ts";
import { clone, type Dict, type Value } from "../../values/value.ts";
import type { RenderRequest } from "../renderers/renderer.ts";
import { type SaltObject, saltFunction } from "./salt-object.ts";

const copies = perJob(() => new WeakMap<Dict, Dict>());

/** A template may change what it is given. One copy serves the whole job, and the next job starts clean. */
function jobCopy(context: Context, original: Dict): Dict {
  const copy = copies(context).get(original) ?? clone(original);
  copies(context).set(original, copy);
  return copy;
}

const folderNames = (folder: string): Record<string, string> => ({
  slspath: folder,
  sls_path: folder.replaceAll("/", "_"),
  slsdotpath: folder.replaceAll("/", "."),
  slscolonpath: folder.replaceAll("/", ":"),
});

/** As in Salt, a file that is no named SLS, such as a top file, is taken to lie at the root. */
function slsVariables(sls: string, path: string): Record<string, string> {
  const cut = path.lastIndexOf("/");
  const folder = sls ? path.slice(0, Math.max(cut, 0)) : "";
  return {
    sls,
    tplfile: sls ? path : path.slice(cut + 1),
    tpldir: folder || ".",
    tpldot: folder.replaceAll("/", "."),
    tplroot: folder.split("/")[0] || ".",
    ...folderNames(folder),
  };
}

/** A managed file's template gets no `tpldir`, so that a `map.jinja` which it imports with context sees its own. */
async function placeVariables(
  source: string,
  { sls, path, variables }: RenderRequest,
  context: Context,
): Promise<Record<string, string>> {
  const handedOn = variables?.get("sls");
  if (sls === undefined) return typeof handedOn === "string" ? folderNames(handedOn.replaceAll(".", "/")) : {};
  const tplpath = source.includes("tplpath") ? await context.files.cache(path, context.saltenv) : undefined;
  return { ...slsVariables(sls, path), tplpath: tplpath ?? path };
}

export async function templateVariables(
  source: string,
  request: RenderRequest,
  context: Context,
  salt: SaltObject,
): Promise<Map<Value, Item>> {
  const variables = new Map<Value, Item>([
    ["salt", salt],
    ["grains", context.grains],
    ["pillar", await context.pillar.current()],
    ["opts", jobCopy(context, optionsDict(context.config))],
    ["saltenv", context.saltenv],
    ["ifelse", saltFunction(context, "match.ifelse")],
    ...Object.entries(await placeVariables(source, request, context)),
  ]);
  request.variables?.forEach((value, name) => {
    variables.set(name, value);
  });
  return variables;
}
