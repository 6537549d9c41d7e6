import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { repr } from "../../values/repr.ts";
import { isDict, isList, type Value } from "../../values/value.ts";
import { Places } from "../places.ts";
import { readWithLibrary } from "./construct.ts";
import { dumpYaml } from "./dump.ts";
import { readFast } from "./fast.ts";
import { loadYaml } from "./load.ts";

const newPlaces = () => new Places((line) => ({ file: "f", line }));

function linesOf(value: Value, places: Places): unknown[] {
  if (!isDict(value) && !isList(value)) return [];
  return [...value.entries()].map(([key, item]) => [places.of(value, key)?.line, ...linesOf(item, places)]);
}

test.each([
  ["[0644, 08, -010, 0x1F, 0b11, 1_000, 22:22, 8080:80]", "[644, '08', -8, 31, 3, 1000, 1342, '8080:80']"],
  [
    "[1.0, 1e3, 1.0e+3, .5, -.inf, 1:30.5, 12345678901234567890]",
    "[1.0, '1e3', 1000.0, 0.5, -inf, 90.5, 12345678901234567890]",
  ],
  ["[yes, Off, y, ~, None, 2024-01-01]", "[True, False, 'y', None, 'None', '2024-01-01']"],
  ["[!!str 1, !!int '2', !!float 3, !!binary aGk=, !!omap [a: 1]]", "['1', 2, 3.0, b'hi', {'a': 1}]"],
  ["- &a {k: 1}\n- &b {k: 2, j: 3}\n- {<<: [*a, *b], j: 4}", "[{'k': 1}, {'k': 2, 'j': 3}, {'k': 1, 'j': 4}]"],
  ["- &a 1\n- &b [*a]\n- &a 2\n- *b", "[1, [1], 2, [1]]"],
  ["a: &x\n  b: [\n1,\n2\n]\n  c: 'd\ne'\n", "{'a': {'b': [1, 2], 'c': 'd e'}}"],
  ["\uFEFFa: |  \r\n  b\r\n  c", "{'a': 'b\\nc'}"],
  ["[+, -]", "['+', '-']"],
  ["# nothing", "None"],
])("reads %j", (text, expected) => {
  expect(repr(loadYaml(text))).toBe(expected);
});

const bomb = Array.from({ length: 9 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`).join("\n");

test.each([
  ["a:\n\tb: 1\n", /f, line 2: .*tab/],
  ["a:\n  b: 1\n\tc: 2\n", /f, line 3: .*tab/],
  ["a: 1\nb: 2\na: 3\n", /f, line 3: The key 'a' is written twice.*line 1/],
  ["a:\n  b: c: d\n", /f, line 2: .*Quote the value/],
  ["a: 1\nb: 'open\nc: 2\n", /f, line 2: .*never closed/],
  ["a: 1\nb: [1, [2],\n  3\n", /f, line 2: .*closing '\]'/],
  ["a: 1\n---\nb: 2\n", /f, line 2: .*second document/],
  ["a: !!python/tuple [1]", /python\/tuple' is not supported/],
  ["a: {{ b }}", /left unrendered/],
  ["a:\n  : b", /line 2: .*key is missing/],
  ["a: *.txt", /No anchor/],
  ["a: \x1b", /control character/],
  ["- ".repeat(100_000), /nests over/],
  ["&a [*a]", /inside its own anchor/],
  ["[".repeat(300) + "]".repeat(300), /nests over/],
  [`a0: &a0 x\n${bomb}`, /aliases stand for more/],
])("refuses mistake %#", (text, message) => {
  expect(() => loadYaml(text, { file: "f" })).toThrow(message);
});

test("keeps the line of each key and item", () => {
  const places = newPlaces();
  const value = loadYaml("# top\na:\n  - b\n\n  - c: |\n      d\n    e: [1,\n  2]\nf:\n", { places });
  expect(linesOf(value, places)).toEqual([[2, [3], [5, [5], [7, [7], [8]]]], [9]]);
});

describe("the fast path", () => {
  const word = fc.constantFrom(
    ...[
      "a",
      "b c",
      "d",
      "1",
      "0644",
      "no",
      "~",
      "é",
      "-x",
      "a:b",
      "a#b",
      "a #b",
      "a, b",
      "x]",
      "a\tb",
      "<<",
      "?",
      "-",
      ":",
    ],
    ...[
      "'q'",
      "'it''s: #'",
      '"\\n\\u00e9"',
      '"\\q"',
      "[]",
      "[a, 'b', [c],]",
      "{a: 1, b: [2]}",
      '{"a":1}',
      "{a}",
      "[a: b]",
    ],
    ...[
      "[",
      "]",
      "{",
      "}",
      "a,",
      "'",
      "|",
      "|-",
      ">",
      ">-",
      "| # c",
      "|+",
      "&a",
      "*a",
      "---",
      "...",
      "# c",
      "",
      "",
      "",
      "",
    ],
  );
  const key = fc.oneof(fc.constantFrom(..."efghijklmn"), fc.constantFrom(..."opqrstuvwx"), word);
  const line = fc
    .tuple(
      fc.constantFrom("", "", "  ", "  ", "    ", " "),
      fc.constantFrom("", "", "- ", "- - ", "-  "),
      fc.option(key),
      word,
    )
    .map(([indent, dash, name, value]) => `${indent}${dash}${name === null ? "" : `${name}: `}${value}`);
  const document = fc
    .tuple(fc.array(line, { maxLength: 4 }), fc.constantFrom("\n", ""))
    .map(([lines, end]) => lines.join("\n") + end);

  test("gives the library's values and lines, or gives up", () => {
    const taken = fc.sample(document, { seed: 1, numRuns: 20_000 }).filter((text) => readFast(text) !== undefined);
    expect(taken.length).toBeGreaterThan(2000);
    for (const text of new Set(taken)) {
      const [fast, slow] = [newPlaces(), newPlaces()];
      const [mine, theirs] = [readFast(text, fast) ?? null, readWithLibrary(text, slow)];
      expect(repr(mine), text).toBe(repr(theirs));
      if (!/-\s*(#.*)?$/m.test(text)) expect(linesOf(mine, fast), text).toEqual(linesOf(theirs, slow));
    }
  });

  test("takes an ordinary state file", () => {
    const text =
      "---\nweb:\n  cmd.run:\n  - name: |\n      a\n\n      b\n  - env: {A: 'x'}  # c\n  - unless: >-\n      c\n      d\n";
    expect(repr(readFast(text) ?? null)).toBe(repr(readWithLibrary(text)));
  });
});

test("what is dumped reads back the same, on either path", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab1 :#-'\"\n\t,[é😀"), maxLength: 12 });
  const { value } = fc.letrec<{ value: Value }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, fc.integer(), fc.constantFrom(null, true, 1.5, "yes", "a long text ".repeat(9).trim())),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.array(fc.tuple(text, tie("value")), { maxLength: 3 }).map((pairs) => new Map(pairs)),
    ),
  }));
  const readsBack = fc.property(value, fc.constantFrom("block", "flow", "mixed"), (data, style) => {
    const dumped = dumpYaml(data, { style, sortKeys: false });
    expect(repr(loadYaml(dumped))).toBe(repr(data));
    expect(repr(readWithLibrary(dumped))).toBe(repr(data));
  });
  fc.assert(readsBack, { seed: 1, numRuns: 500 });
});
