import { expect, test } from "vitest";
import { toPlain } from "../../shared/values/value.ts";
import { readCalls } from "./compound.ts";

const argumentsOf = (names: string, words: string[], separator?: string): unknown[] =>
  readCalls(names, words, [], separator).map(({ args, kwargs }) =>
    toPlain(kwargs.size ? [...args, kwargs] : [...args]),
  );

test("one function keeps its commas", () => {
  expect(argumentsOf("test.arg", ["a,b", ",", ""])).toEqual([["a,b", ",", ""]]);
});

test("separators inside words part the arguments, and an empty list needs its own", () => {
  expect(argumentsOf("a.a,b.b,c.c", ["cat x,,1", "k=v"])).toEqual([["cat x"], [], [1, { k: "v" }]]);
});

test("separators that stand alone leave the commas inside words", () => {
  expect(argumentsOf("a.a,b.b", ["x,y", ",", "[1,2]"])).toEqual([["x,y"], [[1, 2]]]);
  expect(argumentsOf("a.a,b.b", ["x,y::z"], "::")).toEqual([["x,y"], ["z"]]);
});

test("functions with no arguments at all need no separators", () => {
  expect(argumentsOf("a.a,b.b", [])).toEqual([[], []]);
});

test("lists that do not match the functions are refused", () => {
  expect(() => argumentsOf("a.a,b.b", ["x"])).toThrow("2 functions need as many lists of arguments, and there are 1");
  expect(() => argumentsOf("a.a,b.b", ["x,y,z"])).toThrow("there are 3");
});
