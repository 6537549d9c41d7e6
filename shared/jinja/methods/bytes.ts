// The methods of `bytes`. Most are those of `str`, on text with one character for each byte.
import { percentFormat } from "../../values/percent.ts";
import { Tuple, tuple } from "../../values/value.ts";
import { asText, type Method, method, refuse, table } from "../native.ts";
import { dataOf, type Item } from "../objects.ts";
import { decode } from "./encodings.ts";
import { TEXT_METHODS } from "./text.ts";

const TEXT_ONLY = /^(format|encode|casefold|maketrans|translate|is(decimal|numeric|identifier|printable))/;

function deeply(item: Item, change: (item: Item) => Item): Item {
  if (!Array.isArray(item)) return change(item);
  return item instanceof Tuple ? tuple(item.map(change)) : item.map(change);
}

const latin1 = (bytes: Uint8Array): string => Buffer.from(bytes).toString("latin1");

function widen(item: Item): Item {
  if (typeof item === "string") refuse(item, "bytes");
  return item instanceof Uint8Array ? latin1(item) : item;
}

function borrowed(run: Method<string>): Method<Uint8Array> {
  return (self, args, kwargs) => {
    const named = new Map([...kwargs].map(([name, item]) => [name, widen(item)]));
    const result = run(
      latin1(self),
      args.map((item) => deeply(item, widen)),
      named,
    ) as Item;
    return deeply(result, (item) => (typeof item === "string" ? Buffer.from(item, "latin1") : item));
  };
}

/** `%` on bytes. */
export const formatBytes = (template: Uint8Array, operand: Item): Uint8Array =>
  Buffer.from(percentFormat(latin1(template), dataOf(deeply(operand, widen))), "latin1");

export const BYTES_METHODS = table<Method<Uint8Array>>({
  ...Object.fromEntries(
    [...TEXT_METHODS].flatMap(([name, run]) => (TEXT_ONLY.test(name) ? [] : [[name, borrowed(run)]])),
  ),
  decode: method("encoding? errors?", (self, name = "utf-8", errors = "strict") =>
    decode(self, asText(name), asText(errors)),
  ),
  hex: method("sep?", (self, between = "") => {
    return Array.from(self, (byte) => byte.toString(16).padStart(2, "0")).join(asText(between));
  }),
});
