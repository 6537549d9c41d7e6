// The `json` outputter. The entries of a mapping can be written apart, even by another process, and joined.
import { toJson } from "../values/json.ts";
import type { Value } from "../values/value.ts";

export interface JsonLayout {
  readonly indent?: number;
  readonly sortKeys?: boolean;
}

/** What `output_indent` means for JSON. */
export const jsonLayout = (indent: number | "pretty" = 4): JsonLayout =>
  indent === "pretty" ? { indent: 4, sortKeys: true } : indent < 0 ? {} : { indent };

export const jsonText = (data: Value, layout: JsonLayout): string =>
  toJson(data, layout).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);

const marksOf = ({ indent }: JsonLayout) =>
  indent === undefined ? { comma: ", ", end: "}" } : { comma: ",", end: "\n}" };

export const jsonEntry = (key: string, value: Value, layout: JsonLayout): Uint8Array =>
  Buffer.from(jsonText(new Map([[key, value]]), layout)).subarray(1, -marksOf(layout).end.length);

/** The mapping of these entries, in their order, and a line break. */
export function joinEntries(entries: readonly Uint8Array[], layout: JsonLayout): Buffer {
  const { comma, end } = marksOf(layout);
  const parts = entries.flatMap((entry, index) => [Buffer.from(index ? comma : "{"), entry]);
  return Buffer.concat([...parts, Buffer.from(`${entries.length ? end : "{}"}\n`)]);
}
