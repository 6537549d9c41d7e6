// `#!py` and `template: py`: the file stands for what its `run()` returns.
import { foldersOf } from "../custom/sources.ts";
import { UserError } from "../errors.ts";
import type { WritingContext } from "../functions/context.ts";
import { decodeText } from "../host/text.ts";
import { type Renderer, textOf } from "../render/renderers/renderer.ts";
import { str } from "../values/repr.ts";
import { toDict, typeName } from "../values/value.ts";
import { askPython } from "./request.ts";
import { locate } from "./source.ts";

export const py: Renderer = async (stage, request, outer) => {
  const { path: file, sls, variables = new Map() } = request;
  const context = { ...outer, saltenv: request.saltenv || outer.saltenv } as WritingContext;
  const { saltenv, config } = context;
  const found = {
    kind: "utils",
    name: file,
    file,
    folders: [],
    utils: foldersOf(config, "utils"),
    version: "",
  } as const;
  const usual = toDict({ saltenv, __env__: saltenv, sls, __sls__: sls ?? variables.get("__sls__") });
  const given = new Map([...usual, ...[...variables].map(([name, value]) => [str(name), value] as const)]);
  const params = [textOf(stage, "py", request), file, given];
  const data = await askPython(context, { method: "render", source: locate(found, config), params });
  const origin = (): { file: string } => ({ file });
  // Only an SLS file has a name; a template has none.
  if (sls !== undefined || typeof data === "string") return { data, origin };
  if (data instanceof Uint8Array) return { data: decodeText(data, file), origin };
  throw new UserError(`A template's run() must return text, and this one returned a ${typeName(data)}.`, { file });
};
