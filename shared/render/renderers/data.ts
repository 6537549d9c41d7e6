// The renderers that turn text into data.
import { UserError } from "../../errors.ts";
import { parseJson } from "../../values/json.ts";
import { truthy, type Value } from "../../values/value.ts";
import { Places } from "../places.ts";
import { loadYaml } from "../yaml/load.ts";
import { type Renderer, type RenderRequest, type Stage, textOf } from "./renderer.ts";

export function yaml(stage: Stage, request: RenderRequest): Stage {
  const places = new Places(stage.origin);
  const data = loadYaml(textOf(stage, "yaml", request), { places });
  return { ...stage, data: truthy(data) ? data : new Map(), places };
}

export function parseJsonFrom(text: string, origin: Stage["origin"]): Value {
  try {
    return parseJson(text, "JSON text");
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.reason, origin(error.place?.line ?? 1)) : error;
  }
}

export const json: Renderer = (stage, request) => {
  const text = textOf(stage, "json", request).replace(/^#!.*/, "");
  return { ...stage, data: text.trim() ? parseJsonFrom(text, stage.origin) : new Map() };
};
