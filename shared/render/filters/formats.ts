// Values to YAML, JSON, XML and Python.
import { anyValue, dict, flag, optional } from "../../functions/args.ts";
import { defineFilter, type FilterTable } from "../../jinja/filter.ts";
import { pformat } from "../../values/pprint.ts";
import { str } from "../../values/repr.ts";
import { isDict, isList, type Value } from "../../values/value.ts";
import { json } from "../serializers/table.ts";
import { writeXml } from "../serializers/xml.ts";
import { dumpYaml, styleOf } from "../yaml/dump.ts";
import { doubleQuoted, encodeScalar, singleQuoted } from "../yaml/quote.ts";

const value = anyValue();
const { indent, separators } = json.args;

const toYaml = (data: Value, flow: Value): string =>
  dumpYaml(data, { style: styleOf(flow), spareOrdered: true }).trim();

/** Every text in it as bytes. Keys stay text: a key of bytes could not be looked up. */
function encoded(data: Value): Value {
  if (isDict(data)) return new Map([...data].map(([key, item]) => [key, encoded(item)]));
  if (isList(data)) return data.map(encoded);
  return typeof data === "string" ? Buffer.from(data) : data;
}

const encode = defineFilter({ value }, (args) => encoded(args.value));

export const formatFilters: FilterTable = {
  yaml: defineFilter({ value, flow_style: optional(anyValue(), true) }, (args) => toYaml(args.value, args.flow_style)),
  dict_to_sls_yaml_params: defineFilter({ value: dict(), flow_style: optional(anyValue(), false) }, (args) =>
    toYaml(
      [...args.value].map((pair) => new Map([pair])),
      args.flow_style,
    ),
  ),
  yaml_encode: defineFilter({ value }, (args) => encodeScalar(args.value)),
  yaml_dquote: defineFilter({ value }, (args) => doubleQuoted(str(args.value))),
  yaml_squote: defineFilter({ value }, (args) => singleQuoted(str(args.value))),
  json: defineFilter({ value, sort_keys: optional(flag(), true), indent }, (args) =>
    json.write(args.value, { ...args, ensure_ascii: false, separators: undefined }),
  ),
  tojson: defineFilter(
    { value, indent, sort_keys: optional(flag(), false), ensure_ascii: optional(flag(), true), separators },
    (args) => json.write(args.value, args).replace(/[<>&']/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`),
  ),
  python: defineFilter({ value }, (args) => pformat(args.value)),
  xml: defineFilter({ value }, (args) => writeXml(args.value)),
  json_encode_list: encode,
  json_encode_dict: encode,
  json_decode_list: encode,
  json_decode_dict: encode,
};
