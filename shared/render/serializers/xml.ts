// The `xml` filter's format: a mapping's single values are attributes, and its collections are child elements.
import { UserError } from "../../errors.ts";
import { str } from "../../values/repr.ts";
import { isDict, isList, type Value } from "../../values/value.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const escaped = (value: Value): string => str(value).replace(/[&<>"]/g, (mark) => ENTITIES[mark] ?? mark);

function xmlName(key: Value): string {
  if (!/^[\p{L}_][\p{L}\d_.:-]*$/u.test(str(key))) throw new UserError(`'${str(key)}' cannot be a name in XML.`);
  return str(key);
}

function element(key: Value, value: Value, margin: string): string {
  if (isList(value)) return value.map((item) => element(key, item, margin)).join("");
  const tag = xmlName(key);
  let [attributes, body] = ["", isDict(value) || value === null ? "" : escaped(value)];
  for (const [name, item] of isDict(value) ? value : []) {
    if (isDict(item) || isList(item)) body += element(name, item, `${margin} `);
    else attributes += ` ${xmlName(name)}="${escaped(item)}"`;
  }
  if (!body) return `${margin}<${tag}${attributes}/>\n`;
  return `${margin}<${tag}${attributes}>${isDict(value) ? `\n${body}${margin}` : body}</${tag}>\n`;
}

export function writeXml(value: Value): string {
  const [root, another] = isDict(value) ? value : [];
  if (!root || another || isList(root[1])) throw new UserError("XML needs a mapping with one key: the root element.");
  return `<?xml version="1.0" ?>\n${element(root[0], root[1], "")}`;
}
