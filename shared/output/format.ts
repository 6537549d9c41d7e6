// Salt's outputters, by name.
import { pformat } from "../values/pprint.ts";
import { str } from "../values/repr.ts";
import { isDict, isList, type Value } from "../values/value.ts";
import type { HighstateOptions } from "./highstate.ts";
import { jsonLayout, jsonText } from "./json.ts";
import { keyListing } from "./keys.ts";
import { type NestedOptions, nested, noReturn } from "./nested.ts";
import { defuse, linesOf } from "./style.ts";

export interface OutputOptions extends HighstateOptions, NestedOptions {
  /** Default `nested`, which also shows whatever the named one cannot. */
  readonly outputter?: string;
  /** Negative for one line; `pretty` also sorts JSON's keys. */
  readonly indent?: number | "pretty";
  /** The outputters for scripts leave control characters alone, unless a terminal gets them. */
  readonly terminal?: boolean;
}

type Outputter = (data: Value, options: OutputOptions) => string | undefined | Promise<string | undefined>;

const forScripts =
  (write: (data: Value, options: OutputOptions) => string): Outputter =>
  (data, options) =>
    options.terminal ? defuse(write(data, options), options) : write(data, options);

async function yaml(data: Value, { indent }: OutputOptions): Promise<string> {
  const { dumpYaml } = await import("../render/yaml/dump.ts");
  const blanks = typeof indent === "number" ? indent : 2;
  return dumpYaml(data, blanks < 0 ? { style: "flow" } : { indent: blanks });
}

function txt(data: Value): string {
  if (!isDict(data)) return typeof data === "string" ? data : pformat(data);
  const labelled = ([key, item]: [Value, Value]): string[] => linesOf(str(item)).map((line) => `${str(key)}: ${line}`);
  return [...data].flatMap(labelled).join("\n");
}

function valuesOnly(data: Value): string {
  const values = isDict(data) ? [...data.values()] : [data];
  return values.flatMap((item) => (isList(item) ? item.map(str) : str(item))).join("\n");
}

const OUTPUTTERS = new Map<string, Outputter>([
  ["nested", (data, options) => nested(data, options)],
  [
    "highstate",
    async (data, options) => (isDict(data) ? (await import("./highstate.ts")).highstate(data, options) : undefined),
  ],
  ["json", (data, { indent }) => jsonText(data, jsonLayout(indent))],
  ["yaml", yaml],
  ["txt", forScripts(txt)],
  ["raw", forScripts(str)],
  ["pprint", (data, { indent }) => pformat(data, typeof indent === "number" && indent >= 0 ? { indent } : {})],
  ["newline_values_only", forScripts(valuesOnly)],
  ["key", (data, options) => (isDict(data) ? keyListing(data, options) : undefined)],
  ["no_return", (data, options) => noReturn(data, options)],
  ["quiet", () => ""],
]);

/** The text for a value, with no line break at its end. */
export async function formatOutput(data: Value, options: OutputOptions = {}): Promise<string> {
  const text = await OUTPUTTERS.get(options.outputter ?? "nested")?.(data, options);
  return (text ?? nested(data, options)).trimEnd();
}
