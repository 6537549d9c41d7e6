import fc from "fast-check";
import { expect, test } from "vitest";
import { fnmatch } from "./fnmatch.ts";
import { parseJson, toJson } from "./json.ts";
import { merge } from "./merge.ts";
import { lookup } from "./path.ts";
import { compileRegex, RE, regexEscape, regexFlags } from "./regex.ts";
import { repr } from "./repr.ts";
import { equal, float, toDict, toValue, tuple } from "./value.ts";

test("values print as in Python", () => {
  const value = [
    null,
    true,
    1,
    float(1),
    1e-5,
    float(1e16),
    "it's",
    "é\n",
    tuple([1]),
    Buffer.from([0, 65]),
    toDict({ a: [] }),
  ];
  expect(repr(value)).toBe(`[None, True, 1, 1.0, 1e-05, 1e+16, "it's", 'é\\n', (1,), b'\\x00A', {'a': []}]`);
});

test("numbers are equal across their types, and a tuple is not a list", () => {
  expect([equal(1, float(1)), equal(true, 1), equal("1", 1), equal(tuple([1]), [1])]).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test.each([
  ["web1", "web[0-9]", true],
  ["web1", "web[!0-9]", false],
  ["a/b.c", "*.?", true],
  ["]", "[]]", true],
  ["a[", "a[", true],
  ["axb", "a.b*", false],
  ["b", "[z-a]", false],
])("fnmatch(%j, %j) is %j", (name, pattern, matches) => {
  expect(fnmatch(name, pattern)).toBe(matches);
});

test.each([
  ["a$", 0, "X", "a\n", "X\n"],
  ["^", RE.MULTILINE, ">", "a\rb\nc", ">a\rb\n>c"],
  ["(?P<k>\\w+)=(?P=k)", 0, "\\g<k>\\t$1", "é=é", "é\t$1"],
  ["(?x) a \\  b # note", 0, "-", "a b", "-"],
  ["(?i:a)b", 0, "-", "Ab AB", "- AB"],
  ["[^\\W\\d]+", 0, "-", "ab1", "-1"],
  ["x{,2}{", 0, "-", "xx{", "-"],
  ["[]a-]", 0, "", "]a-b", "b"],
  ["\\bé", 0, "-", "éé é", "-é -"],
  ["x*", 0, "-", "abxd", "-a-b--d-"],
])("re.sub(%j)", (pattern, flags, replacement, text, result) => {
  expect(compileRegex(pattern, flags).sub(replacement, text)).toBe(result);
});

test("a bad pattern, replacement or flag is named", () => {
  expect(() => compileRegex("(a")).toThrow("a ( is not closed");
  expect(() => compileRegex("a").sub("\\2", "a")).toThrow("a group that is not there");
  expect(() => regexFlags(["MULTI"])).toThrow("'MULTI' is not one of");
});

test("an escaped text matches itself", () => {
  const property = fc.property(fc.string({ unit: "grapheme" }), (text) => {
    expect(compileRegex(regexEscape(text)).fullmatch(text)).not.toBeNull();
  });
  fc.assert(property, { seed: 1 });
});

test("JSON keeps floats, big integers and the order of keys", () => {
  const text = '{"b": 1.0, "2": 12345678901234567890, "1": [1e-07, null, "\\u00e9"]}';
  expect(toJson(parseJson(text), { ascii: true })).toBe(text);
  expect(() => parseJson('{"a": 1,\n}', "x.json")).toThrow("x.json, line 2");
});

test("paths reach through lists and typed keys", () => {
  const data = toValue({ a: [{ b: 1 }, "x"], ports: new Map([[80, "web"]]) });
  expect(["a:b", "a:1", "ports:80", "a:c"].map((path) => lookup(data, path))).toEqual([1, "x", "web", undefined]);
});

test("merging leaves its inputs alone", () => {
  const [base, over] = [toDict({ a: { b: [1], c: 1 } }), toDict({ a: { b: [1, 2] } })];
  expect(merge(base, over, { mergeLists: true })).toEqual(toDict({ a: { b: [1, 2], c: 1 } }));
  expect(merge(base, over, { strategy: "overwrite" })).toEqual(over);
  expect(base).toEqual(toDict({ a: { b: [1], c: 1 } }));
});
