import fc from "fast-check";
import { expect, test } from "vitest";
import { toPlain } from "../values/value.ts";
import { parseCallArguments, typeWord } from "./arguments.ts";

test.each([
  ["12", 12],
  ["0644", 644],
  ["off", false],
  ["None", null],
  ["'12'", "12"],
  ["[1, {a: b}]", [1, { a: "b" }]],
  ["12 # twelve", 12],
  ["20240131120000123456", 20240131120000123456n],
])("%s is typed", (word, value) => expect(toPlain(typeWord(word))).toEqual(value));

test.each(["", " ", "---", "|", "!", "1_000", "a: b", "- a", "a # b", "#c", "[open", "*", "@home", "a\tb", "1\n"])(
  "%j stays as it was typed",
  (word) => expect(typeWord(word)).toBe(word),
);

test("no word is an error", () => {
  const word = fc.string({ unit: fc.constantFrom(..."{}[]:,-?&*!|>'\"%@`#<= a1\\") });
  fc.assert(
    fc.property(word, (one) => typeWord(one) !== undefined),
    { seed: 1, numRuns: 2000 },
  );
});

test("name=value is a keyword, unless it spans lines or the name is no name", () => {
  const words = ["n=1", "raw=1", "é.x-y=", "a==b", "1a=b", "A=1\necho", "pillar={a: 1,\n  b: 2}"];
  const { args, kwargs } = parseCallArguments(words, ["raw"]);
  expect(args).toEqual(["a==b", "1a=b", "A=1\necho"]);
  expect(toPlain(kwargs)).toEqual({ n: 1, raw: "1", "é.x-y": "", pillar: { a: 1, b: 2 } });
});
