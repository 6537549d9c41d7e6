import fs from "node:fs";
import { expect, test } from "vitest";
import { testContext } from "../../../test/support/context.ts";
import { call } from "../../functions/call.ts";
import { toPlain, toValue, type Value } from "../../values/value.ts";
import { customOf } from "../catalogue.ts";
import * as api from "./api.ts";

const IMPORT = 'import { call, change, defineBeacon, defineFunction, defineState, integer, text } from "saltern";';
const giving = (name: string, body: string) =>
  `export const ${name} = defineFunction({ summary: "It.", args: {}, run: (_, context) => ${body} });`;
const source = (...lines: string[]) => [IMPORT, ...lines].join("\n");

async function synced(files: Record<string, string>) {
  const context = testContext({ files });
  await call(context, "saltutil.sync_all");
  const run = async (name: string, ...args: Value[]) => toPlain(await call(context, name, args));
  const render = (text: string) => call(context, "slsutil.renderer", [], { string: text, default_renderer: "jinja" });
  return { context, run, render };
}

test("the types declare exactly what can be imported", () => {
  const declared = fs
    .readFileSync(new URL("saltern.d.ts", import.meta.url), "utf8")
    .matchAll(/^export (?:function|class) (\w+)/gm);
  expect([...new Set([...declared].map(([, name]) => name))].sort()).toEqual(Object.keys(api).sort());
});

test("a module imports its siblings, _utils, JSON and Node's modules, in either module system", async () => {
  const { run } = await synced({
    "_modules/a.ts": `\ufeff${source(
      'import path from "node:path";',
      'import { twice } from "../_utils/twice.js";',
      'import { word } from "./_shared";',
      'import data from "./data.json";',
      "enum Size { Small = 1 }",
      giving("all", '[twice(word), data.n + Size.Small, path.basename("/x/y"), new Set([new Date(0)])]'),
    ).replaceAll("\n", "\r\n")}`,
    "_modules/_shared.cjs": 'exports.word = "ha";',
    "_modules/data.json": '{"n": 2}',
    "_modules/b.js": 'exports.one = require("saltern").defineFunction({ summary: "", args: {}, run: () => 1 });',
    "_utils/twice.ts": "export const twice = (text: string): string => text + text;",
  });
  expect(await run("a.all")).toEqual(["haha", 3, "y", ["1970-01-01T00:00:00.000Z"]]);
  expect(await run("b.one")).toBe(1);
});

test("a module overrides and extends a built-in one, chooses its name, or declines", async () => {
  const { run, render } = await synced({
    "_modules/mine.ts": source('export const virtualName = "test";', giving("ping", '"pong"'), giving("more", "2")),
    "_modules/late.ts": source('export const virtualName = ["sh", "op"].join("");', giving("open", "true")),
    "_modules/picky.ts": source(
      'export const available = async (context) => (await call(context, "picky.x").catch(() => "Not here."));',
      giving("x", "1"),
    ),
  });
  expect(await render("{{ salt['shop.open']() }} {{ 'picky.x' in salt }} {{ salt.test.ping() }}")).toBe(
    "True False pong",
  );
  expect([await run("test.more"), await run("test.echo", "hi")]).toEqual([2, "hi"]);
  await expect(run("picky.x")).rejects.toThrow("declined to load. salt://_modules/picky.ts: Not here.");
  const modules = (await run("sys.list_modules")) as string[];
  expect(["shop", "late", "picky"].filter((name) => modules.includes(name))).toEqual(["shop"]);
  expect(await run("sys.doc", "shop")).toEqual({ "shop.open": "It.\n\nshop.open()" });
});

test.each([
  ["const a: = 1;", "bad.ts, line 2: SyntaxError"],
  ["await 1;", "bad.ts, line 2: SyntaxError"],
  ["type A = 1;\nmissing();", "bad.ts, line 3: ReferenceError: missing is not defined"],
  ['import "./nothing";', "bad.ts, line 2: There is no './nothing' to import"],
  ['import "no-such-package";', "bad.ts, line 2: The package 'no-such-package' is not installed"],
  ['import "../_utils/broken";', "salt://_utils/broken.ts, line 2: Oh."],
  ['export const x = defineFunction({ summary: "", run() {} });', "'x' needs 'args'"],
  ['export const x = defineFunction({ summary: "", args: { a: text }, run() {} });', "The argument 'a' of 'x'"],
  ['export const x = defineState({ summary: "", args: {}, plan() {} });', "does not belong in _modules"],
  [giving("x", "(null as any).length"), "bad.ts, line 2: TypeError"],
  [giving("x", "({ a: Promise.resolve(1) })"), "Is an `await` missing?"],
])("%j is reported, and breaks nothing else", async (line, message) => {
  const { run, render } = await synced({
    "_modules/bad.ts": source(line),
    "_modules/good.ts": source(giving("x", "1")),
    "_utils/broken.ts": '\nthrow new Error("Oh.");',
  });
  await expect(run("bad.x")).rejects.toThrow(message);
  await expect(render("{{ salt['bad.x']() }}")).rejects.toThrow(message);
  expect(await run("good.x")).toBe(1);
  expect(await run("sys.list_functions", "good")).toEqual(["good.x"]);
});

test("a state's failures name their line", async () => {
  const state = (name: string, plan: string) =>
    `export const ${name} = defineState({ summary: "", args: { name: text() }, plan: () => ${plan} });`;
  const { run } = await synced({
    "_states/own.ts": source(
      state("a", "change({}, async () => { await 1; missing(); })"),
      state("b", "({ result: true })"),
    ),
    "x.sls": "a: own.a\nb: own.b",
  });
  expect(Object.values((await run("state.apply", "x")) as object)).toMatchObject([
    { result: false, comment: expect.stringContaining("salt://_states/own.ts, line 2: ReferenceError") },
    { result: false, comment: expect.stringContaining("A plan must give") },
  ]);
});

test("a beacon gets its configuration as arguments", async () => {
  const { context } = await synced({
    "_beacons/own.ts": source(
      'export default defineBeacon({ summary: "", args: { over: integer() }, poll: ({ over }) => [{ over }] });',
    ),
  });
  const beacon = await customOf(context, "beacons").get("own.beacon");
  const events = await beacon.run({ config: toValue([{ over: 3 }]) }, context);
  expect(toPlain(events as Value)).toEqual([{ over: 3 }]);
});

test("what a function does to the default of an argument is gone by its next call", async () => {
  const { run } = await synced({
    "_modules/m.js": `import { anyValue, defineFunction, optional } from "saltern";
export const add = defineFunction({
  summary: "It.",
  args: { list: optional(anyValue(), []), map: optional(anyValue(), new Map([["k", []]])) },
  run: ({ list, map }) => [list.push(1), map.get("k").push(1)],
});`,
  });
  for (const _ of [1, 2]) expect(await run("m.add")).toEqual([1, 1]);
});
