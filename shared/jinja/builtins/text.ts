// Jinja's filters for text.
import { ArgumentError } from "../../errors.ts";
import { percentFormat } from "../../values/percent.ts";
import { pformat } from "../../values/pprint.ts";
import { splitLines } from "../../values/text.ts";
import { tuple } from "../../values/value.ts";
import { capitalize, center, joinText, replace, strip } from "../methods/text.ts";
import { asText, asWhole, type Builtin, native } from "../native.ts";
import { dataKwargs, dataOf, type Item, textOf } from "../objects.ts";
import { multiply } from "../operators.ts";
import { isTrue, lengthOf, slice } from "../protocol.ts";
import { wrap } from "./wrap.ts";

export const onText = (run: (text: string) => Item): Builtin => native("s", (item) => run(textOf(item)));

function indent(value: Item, width: Item = 4, first: Item = false, blank: Item = false): string {
  const margin = typeof width === "string" ? width : asText(multiply(" ", asWhole(width)));
  const lines = splitLines(`${asText(value)}\n`);
  return joinText(
    lines.map((line, i) => ((i ? line || isTrue(blank) : isTrue(first)) ? margin + line : line)),
    "\n",
  );
}

function truncate(
  value: Item,
  length: Item = 255,
  killWords: Item = false,
  end: Item = "...",
  leeway: Item = null,
): Item {
  const room = asWhole(length) - lengthOf(end);
  if (room < 0) throw new ArgumentError("'length' leaves no room for 'end'.");
  if (lengthOf(value) <= asWhole(length) + asWhole(leeway ?? 5)) return value;
  const kept = asText(slice(value, null, room, null));
  return (isTrue(killWords) || !kept.includes(" ") ? kept : kept.slice(0, kept.lastIndexOf(" "))) + asText(end);
}

function wordWrap(
  value: Item,
  width: Item = 79,
  breakWords: Item = true,
  between: Item = null,
  hyphens: Item = true,
): string {
  const wrapping = { width: asWhole(width), breakWords: isTrue(breakWords), breakOnHyphens: isTrue(hyphens) };
  if (wrapping.width < 1) throw new ArgumentError("'width' must be at least 1.");
  const newline = asText(between ?? "\n");
  return joinText(
    splitLines(asText(value)).map((line) => joinText(wrap(line, wrapping), newline)),
    newline,
  );
}

function titleWord(word: string): string {
  const [first = ""] = word;
  return first.toUpperCase() + word.slice(first.length).toLowerCase();
}

export const TEXT_FILTERS: Record<string, Builtin> = {
  string: onText((text) => text),
  pprint: native("value", (value) => pformat(dataOf(value))),
  lower: onText((text) => text.toLowerCase()),
  upper: onText((text) => text.toUpperCase()),
  capitalize: onText(capitalize),
  title: onText((text) => text.replace(/[^-\s({[<]+/g, titleWord)),
  wordcount: onText((text) => text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  trim: native("value chars?", (value, chars = null) => strip(textOf(value), chars)),
  center: native("value width?", (value, width = 80) => center(textOf(value), width)),
  replace: native("s old new count?", (value, old, fresh, most = null) => {
    return replace(textOf(value), textOf(old), textOf(fresh), asWhole(most ?? -1));
  }),
  indent: native("s width? first? blank?", indent),
  truncate: native("s length? killwords? end? leeway?", truncate),
  wordwrap: native("s width? break_long_words? wrapstring? break_on_hyphens?", wordWrap),
  format: ([value = null, ...args], kwargs) => {
    if (args.length && kwargs.size) throw new ArgumentError("it takes positional or keyword arguments, not both.");
    return percentFormat(textOf(value), kwargs.size ? dataKwargs(kwargs) : dataOf(tuple(args)));
  },
};
