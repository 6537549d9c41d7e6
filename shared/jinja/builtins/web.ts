// Jinja's filters for HTML and URLs.
import { ArgumentError } from "../../errors.ts";
import { toJson } from "../../values/json.ts";
import { asText, asWhole, type Builtin, native, refuse } from "../native.ts";
import { dataOf, type Item, textOf, Undefined } from "../objects.ts";
import { isTrue, iterate, pairsOf, unpack } from "../protocol.ts";
import { onText } from "./text.ts";

const ESCAPES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&#34;",
  "'": "&#39;",
};
const ENTITIES = new Map(
  Object.entries({
    ...{ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0", copy: "©", reg: "®", trade: "™", deg: "°" },
    ...{ laquo: "«", raquo: "»", ndash: "–", mdash: "—", hellip: "…", euro: "€", pound: "£", middot: "·" },
  }),
);

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (one) => ESCAPES[one] ?? one);

function stripTags(text: string): string {
  const bare = text.replace(/<!--.*?-->/gs, "").replace(/<.*?>/gs, "");
  return bare
    .trim()
    .replace(/\s+/g, " ")
    .replace(/&(?:#(\d+|[xX][\da-fA-F]+)|(\w+));/g, (all, digits, name) => {
      const code = Number(`0${digits}`);
      return code <= 0x10ffff ? String.fromCodePoint(code) : (ENTITIES.get(name) ?? all);
    });
}

function percentEncode(item: Item, unsafe: RegExp): string {
  const bytes = Buffer.from(item instanceof Uint8Array ? item : Buffer.from(textOf(item))).toString("latin1");
  return bytes.replace(unsafe, (one) => `%${one.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}

function urlEncode(value: Item): string {
  if (!(value instanceof Map || Array.isArray(value))) return percentEncode(value, /[^\w.~/-]/g);
  const part = (item: Item): string => percentEncode(item, /[^\w.~ -]/g).replaceAll(" ", "+");
  return (value instanceof Map ? pairsOf(value) : value).map((pair) => unpack(pair, 2).map(part).join("=")).join("&");
}

function xmlAttributes(value: Item, autoSpace: Item = true): string {
  const text = [...(value instanceof Map ? value : refuse(value, "a mapping"))]
    .filter(([, item]) => item !== null && !(item instanceof Undefined))
    .map(([key, item]) => {
      if (/[\s/>=]/.test(textOf(key))) throw new ArgumentError(`'${textOf(key)}' cannot be the name of an attribute.`);
      return `${escapeHtml(textOf(key))}="${escapeHtml(textOf(item))}"`;
    })
    .join(" ");
  return text && isTrue(autoSpace) ? ` ${text}` : text;
}

const HOSTS = [
  String.raw`(https?://|www\.)([\w%-]+\.)*([a-z]{2,63}|xn--[\w%]{2,59})`,
  String.raw`([\w%-]{2,63}\.)+(com|net|int|edu|gov|org|info|mil)`,
  String.raw`https?://(\d{1,3}(\.\d{1,3}){3}|\[[\da-f:]+\])`,
];
const WEB_ADDRESS = new RegExp(String.raw`^(${HOSTS.join("|")})(:\d{1,5})?([/?#]\S*)?$`, "i");
const MAIL_ADDRESS = /^\S+@\w[\w.-]*\.\w+$/;

/** A word's leading brackets, its middle, and the trailing punctuation that closes no bracket of the middle. */
function peel(word: string): [string, string, string] {
  let [, head = "", middle = "", tail = ""] = /^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$/s.exec(word) ?? [];
  for (const [open, close] of [
    ["(", ")"],
    ["&lt;", "&gt;"],
  ] as const) {
    while (middle.split(open).length > middle.split(close).length && tail.includes(close)) {
      const end = tail.indexOf(close) + close.length;
      [middle, tail] = [middle + tail.slice(0, end), tail.slice(end)];
    }
  }
  return [head, middle, tail];
}

function urlize(
  value: Item,
  limit: Item = null,
  noFollow: Item = false,
  target: Item = null,
  rel: Item = null,
  schemes: Item = null,
): string {
  const relations = new Set([
    ...(textOf(rel ?? "").match(/\S+/g) ?? []),
    "noopener",
    ...(isTrue(noFollow) ? ["nofollow"] : []),
  ]);
  const attributes = xmlAttributes(
    new Map([
      ["rel", [...relations].sort().join(" ")],
      ["target", target || null],
    ]),
  );
  const link = (text: string): string => {
    if (WEB_ADDRESS.test(text)) {
      const shown = limit !== null && text.length > asWhole(limit) ? `${text.slice(0, asWhole(limit))}...` : text;
      return `<a href="${/^https?:\/\//.test(text) ? "" : "https://"}${text}"${attributes}>${shown}</a>`;
    }
    const mailbox = text.replace(/^mailto:/, "");
    if (MAIL_ADDRESS.test(mailbox) && (mailbox !== text || !/^www\.|:/.test(text)))
      return `<a href="mailto:${mailbox}">${mailbox}</a>`;
    const known = iterate(schemes ?? []).some((scheme) => text !== scheme && text.startsWith(asText(scheme)));
    return known ? `<a href="${text}"${attributes}>${text}</a>` : text;
  };
  return escapeHtml(textOf(value)).replace(/\S+/g, (word) => {
    const [head, middle, tail] = peel(word);
    return head + link(middle) + tail;
  });
}

export const WEB_FILTERS: Record<string, Builtin> = {
  escape: onText(escapeHtml),
  e: onText(escapeHtml),
  forceescape: onText(escapeHtml),
  safe: onText((text) => text),
  striptags: onText(stripTags),
  urlencode: native("value", urlEncode),
  urlize: native("value trim_url_limit? nofollow? target? rel? extra_schemes?", urlize),
  xmlattr: native("d autospace?", xmlAttributes),
  tojson: native("value indent?", (value, indent = null) => {
    const json = toJson(dataOf(value), {
      sortKeys: true,
      ascii: true,
      indent: indent === null ? undefined : typeof indent === "string" ? indent : asWhole(indent),
    });
    return json.replace(/[<>&']/g, (one) => `\\u00${one.charCodeAt(0).toString(16)}`);
  }),
};
