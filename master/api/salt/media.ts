// Bodies in JSON, YAML and forms, with Python's values: `1.0` and large integers stay as they are.
import { accepts } from "hono/accepts";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { dumpYaml } from "../../../shared/render/yaml/dump.ts";
import { loadYaml } from "../../../shared/render/yaml/load.ts";
import { parseJson, toJson } from "../../../shared/values/json.ts";
import { type Data, type Dict, toValue, type Value } from "../../../shared/values/value.ts";
import type { ApiContext } from "../context.ts";
import { HttpError } from "../errors.ts";

export const FORM = "application/x-www-form-urlencoded";
const JSON_TYPE = "application/json";
const YAML_TYPES = ["application/x-yaml", "application/yaml", "text/yaml"];

/** YAML is slow to read, and the daemon does nothing else meanwhile. */
const MOST_YAML_FROM_STRANGERS = 65_536;

/** A field that is given several times is a list, and an empty one is left out. */
function readForm(text: string): Dict {
  const fields = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(text)) {
    if (value && !fields.get(name)?.push(value)) fields.set(name, [value]);
  }
  return new Map([...fields].map(([name, values]) => [name, values.length > 1 ? values : (values[0] ?? "")]));
}

function readPlain(text: string): Value {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

export const contentType = (c: ApiContext): string =>
  c.req.header("Content-Type")?.split(";")[0]?.trim().toLowerCase() ?? "text/plain";

export async function bodyText(c: ApiContext): Promise<string> {
  const bytes = await c.req.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new HttpError(400, "The body is not UTF-8.");
  }
}

/** An empty body is None. */
export function parseBody(c: ApiContext, text: string): Value {
  const type = contentType(c);
  if (!text) return null;
  if (type === FORM) return readForm(text);
  if (type === JSON_TYPE) return parseJson(text);
  if (type === "text/plain") return readPlain(text);
  if (!YAML_TYPES.includes(type)) throw new HttpError(406, "Content type not supported. Send JSON, YAML or a form.");
  if (!c.get("principal") && text.length > MOST_YAML_FROM_STRANGERS) {
    throw new HttpError(413, "Until its sender is known, a body in YAML may be 64 KiB at most. Send JSON.");
  }
  return loadYaml(text, { file: "The body" });
}

export const readBody = async (c: ApiContext): Promise<Value> => parseBody(c, await bodyText(c));

/** The one of `offered` that the client likes best, the first winning a tie. Nothing if it takes none. */
export function preferred(c: ApiContext, offered: readonly string[]): string | undefined {
  if (!c.req.header("Accept")) return offered[0];
  const match = (wishes: { type: string; q: number }[]): string => {
    const weight = (type: string): number => {
      const names = [type, type.replace(/\/.*/, "/*"), "*/*"];
      const found = names.map((name) => wishes.find((wish) => wish.type.toLowerCase() === name));
      // What is named beats what a star lets in.
      return found[0] ? found[0].q * 1.0001 : (found.find(Boolean)?.q ?? 0);
    };
    return offered.filter(weight).sort((a, b) => weight(b) - weight(a))[0] ?? "";
  };
  return accepts(c, { header: "Accept", supports: [...offered], default: "", match }) || undefined;
}

const answerType = (c: ApiContext): string | undefined => preferred(c, [JSON_TYPE, ...YAML_TYPES]);

/** Call it before the work, whose result would be lost. */
export function checkAccept(c: ApiContext): void {
  if (!answerType(c)) throw new HttpError(406, "Accept must allow application/json or application/x-yaml.");
}

export function answer(c: ApiContext, data: Data, status: ContentfulStatusCode = 200): Response {
  const [type, value] = [answerType(c) ?? JSON_TYPE, toValue(data)];
  return c.body(type === JSON_TYPE ? toJson(value) : dumpYaml(value), status, { "Content-Type": type });
}
