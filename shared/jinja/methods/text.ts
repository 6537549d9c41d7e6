// The methods of `str`.
import { UserError } from "../../errors.ts";
import { formatFields } from "../../values/format.ts";
import { align, characters, splitLines } from "../../values/text.ts";
import { Tuple, tuple } from "../../values/value.ts";
import { asText, asWhole, isWhole, type Method, method, refuse, table } from "../native.ts";
import { dataOf, type Item, type Mapping, reprOf, TemplateObject } from "../objects.ts";
import { checkSize } from "../output.ts";
import { isTrue, itemAt, iterate, lengthOf, slice } from "../protocol.ts";
import { encode } from "./encodings.ts";

const BLANK = String.raw`\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`;
const ONE_BLANK = new RegExp(`[${BLANK}]`);
const WORDS = new RegExp(`[^${BLANK}]+`, "g");

export function strip(text: string, unwanted: Item, sides: "left" | "right" | "both" = "both"): string {
  const set = unwanted === null ? undefined : new Set(asText(unwanted));
  const all = characters(text);
  const goes = (index: number): boolean => set?.has(all[index] ?? "") ?? ONE_BLANK.test(all[index] ?? "");
  let [start, end] = [0, all.length];
  while (sides !== "right" && start < end && goes(start)) start++;
  while (sides !== "left" && start < end && goes(end - 1)) end--;
  const kept = all.slice(start, end);
  return typeof kept === "string" ? kept : kept.join("");
}

function separator(item: Item): string {
  if (item === "") throw new UserError("A separator cannot be empty.");
  return asText(item);
}

function split(text: string, by: Item, most: number): string[] {
  if (by !== null) {
    const parts = text.split(separator(by));
    return most < 0 || parts.length <= most ? parts : [...parts.slice(0, most), parts.slice(most).join(asText(by))];
  }
  const words: string[] = [];
  for (const word of text.matchAll(WORDS)) {
    if (words.length === most) return [...words, text.slice(word.index)];
    words.push(word[0]);
  }
  return words;
}

const mirror = (text: string): string => [...text].reverse().join("");

const splitFromRight = (text: string, by: Item, most: number): string[] =>
  split(mirror(text), by === null ? null : mirror(asText(by)), most)
    .map(mirror)
    .reverse();

export function replace(text: string, old: string, fresh: string, most: number): string {
  const parts = old ? text.split(old) : ["", ...text, ""];
  checkSize(text.length + parts.length * (fresh.length - old.length));
  if (most < 0 || parts.length <= most + 1) return parts.join(fresh);
  return parts.slice(0, most + 1).join(fresh) + old + parts.slice(most + 1).join(old);
}

export function capitalize(text: string): string {
  const [first = ""] = text;
  const [head = "", ...rest] = first.toUpperCase();
  return head + (rest.join("") + text.slice(first.length)).toLowerCase();
}

const title = (text: string): string => text.replace(/\p{Cased}+/gu, capitalize);

function pad(text: string, width: Item, side: string, fill: Item): string {
  if (lengthOf(asText(fill)) !== 1) throw new UserError("The fill must be one character.");
  return align(text, asWhole(width), side, asText(fill));
}

/** Unlike a format's `^`, it puts an odd fill first when the width is odd. */
export function center(text: string, width: Item, fill: Item = " "): string {
  const spare = asWhole(width) - lengthOf(text);
  return pad(spare > 0 && spare & asWhole(width) & 1 ? asText(fill) + text : text, width, "^", fill);
}

/** A method that looks at a part of the text. It is given no part when that would start past its end. */
function within(run: (part: string | undefined, wanted: Item, offset: number) => Item): Method<string> {
  return method("sub start? end?", (self, wanted, start = null, end = null) => {
    if (start === null && end === null) return run(self, wanted, 0);
    const length = lengthOf(self);
    const index = (bound: number): number => (bound < 0 ? Math.max(bound + length, 0) : bound);
    const from = index(asWhole(start ?? 0));
    const empty = from > Math.min(index(asWhole(end ?? length)), length);
    return run(empty ? undefined : asText(slice(self, start, end, null)), wanted, from);
  });
}

const finder = (search: "indexOf" | "lastIndexOf", mustFind: boolean): Method<string> =>
  within((part, wanted, offset) => {
    const index = part?.[search](asText(wanted)) ?? -1;
    if (index < 0 && mustFind) throw new UserError(`The text does not contain ${reprOf(wanted)}.`);
    return index < 0 ? -1 : offset + lengthOf(part?.slice(0, index) ?? "");
  });

const edge = (check: "startsWith" | "endsWith"): Method<string> =>
  within((part, wanted) => (wanted instanceof Tuple ? wanted : [wanted]).some((one) => part?.[check](asText(one))));

const partition = (search: "indexOf" | "lastIndexOf"): Method<string> =>
  method("sep", (self, item) => {
    const by = separator(item);
    const index = self[search](by);
    if (index < 0) return tuple(search === "indexOf" ? [self, "", ""] : ["", "", self]);
    return tuple([self.slice(0, index), by, self.slice(index + by.length)]);
  });

function format(template: string, args: readonly Item[], named: ReadonlyMap<Item, Item>): string {
  return formatFields(template, (path) => {
    let found: Item = typeof path[0] === "number" ? [...args] : (named as Mapping);
    for (const key of path) {
      const next: Item | undefined =
        found instanceof TemplateObject ? found.attribute?.(String(key)) : itemAt(found, key);
      if (next === undefined) throw new UserError(`The format '${template}' has no value for '${path.join(".")}'.`);
      found = next;
    }
    return dataOf(found);
  });
}

function expandTabs(text: string, size: number): string {
  return text.replace(/[^\r\n\t]*\t/g, (piece) => {
    const before = piece.slice(0, -1);
    return size > 0 ? align(before, (Math.floor(lengthOf(before) / size) + 1) * size, "<") : before;
  });
}

const codeOf = (item: Item): Item => (typeof item === "string" ? (item.codePointAt(0) ?? null) : item);

function makeTranslation(from: Item, to: Item, dropped: Item): Mapping {
  if (from instanceof Map && to === null) return new Map([...from].map(([key, item]) => [codeOf(key), item]));
  const [sources, targets] = [[...asText(from)], [...asText(to)]];
  if (sources.length !== targets.length) throw new UserError("maketrans needs two texts of the same length.");
  const made: Mapping = new Map(sources.map((one, i) => [codeOf(one), codeOf(targets[i] ?? null)]));
  for (const one of asText(dropped)) made.set(codeOf(one), null);
  return made;
}

function translate(text: string, translation: Item): string {
  return text.replace(/./gsu, (one) => {
    const found = itemAt(translation, codeOf(one));
    if (found === undefined) return one;
    return isWhole(found) ? String.fromCodePoint(Number(found)) : asText(found ?? "");
  });
}

export function joinText(parts: readonly string[], between: string): string {
  checkSize(parts.reduce((size, part) => size + part.length + between.length, 0));
  return parts.join(between);
}

export const isLower = (text: string): boolean => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
export const isUpper = (text: string): boolean => /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);

const plain = (run: (self: string) => Item): Method<string> => method("", run);
const matching = (pattern: RegExp): Method<string> => plain((self) => pattern.test(self));

export const TEXT_METHODS = table<Method<string>>({
  lower: plain((self) => self.toLowerCase()),
  upper: plain((self) => self.toUpperCase()),
  casefold: plain((self) => self.toUpperCase().toLowerCase().replaceAll("ς", "σ")),
  swapcase: plain((self) =>
    self.replace(/\p{Cased}/gu, (one) => (isUpper(one) ? one.toLowerCase() : one.toUpperCase())),
  ),
  capitalize: plain(capitalize),
  title: plain(title),
  strip: method("chars?", (self, chars = null) => strip(self, chars)),
  lstrip: method("chars?", (self, chars = null) => strip(self, chars, "left")),
  rstrip: method("chars?", (self, chars = null) => strip(self, chars, "right")),
  removeprefix: method("prefix", (self, part) =>
    self.startsWith(asText(part)) ? self.slice(asText(part).length) : self,
  ),
  removesuffix: method("suffix", (self, part) => {
    return self.endsWith(asText(part)) ? self.slice(0, self.length - asText(part).length) : self;
  }),
  split: method("sep? maxsplit?", (self, by = null, most = -1) => split(self, by, asWhole(most))),
  rsplit: method("sep? maxsplit?", (self, by = null, most = -1) => splitFromRight(self, by, asWhole(most))),
  splitlines: method("keepends?", (self, keepEnds = false) => splitLines(self, isTrue(keepEnds))),
  partition: partition("indexOf"),
  rpartition: partition("lastIndexOf"),
  join: method("iterable", (self, items) => joinText(iterate(items).map(asText), self)),
  replace: method("old new count?", (self, old, fresh, most = -1) =>
    replace(self, asText(old), asText(fresh), asWhole(most)),
  ),
  find: finder("indexOf", false),
  rfind: finder("lastIndexOf", false),
  index: finder("indexOf", true),
  rindex: finder("lastIndexOf", true),
  count: within((part, wanted) => {
    if (part === undefined) return 0;
    return wanted === "" ? lengthOf(part) + 1 : part.split(asText(wanted)).length - 1;
  }),
  startswith: edge("startsWith"),
  endswith: edge("endsWith"),
  center: method("width fillchar?", center),
  ljust: method("width fillchar?", (self, width, fill = " ") => pad(self, width, "<", fill)),
  rjust: method("width fillchar?", (self, width, fill = " ") => pad(self, width, ">", fill)),
  zfill: method("width", (self, width) => {
    const sign = /^[-+]/.test(self) ? self.charAt(0) : "";
    return sign + align(self.slice(sign.length), asWhole(width) - sign.length, ">", "0");
  }),
  expandtabs: method("tabsize?", (self, size = 8) => expandTabs(self, asWhole(size))),
  format,
  format_map: method("mapping", (self, named) =>
    format(self, [], named instanceof Map ? named : refuse(named, "a mapping")),
  ),
  encode: method("encoding? errors?", (self, name = "utf-8", errors = "strict") =>
    encode(self, asText(name), asText(errors)),
  ),
  maketrans: method("x y? z?", (_, from, to = null, dropped = "") => makeTranslation(from, to, dropped)),
  translate: method("table", translate),
  isalnum: matching(/^[\p{L}\p{N}]+$/u),
  isalpha: matching(/^\p{L}+$/u),
  isascii: matching(/^\p{ASCII}*$/u),
  isdecimal: matching(/^\p{Nd}+$/u),
  isdigit: matching(/^[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$/u),
  isnumeric: matching(/^\p{N}+$/u),
  isidentifier: matching(/^[_\p{XID_Start}]\p{XID_Continue}*$/u),
  isprintable: matching(/^(?: |[^\p{C}\p{Z}])*$/u),
  isspace: matching(new RegExp(`^[${BLANK}]+$`)),
  islower: plain(isLower),
  isupper: plain(isUpper),
  istitle: plain((self) => /\p{Cased}/u.test(self) && self === title(self)),
});
