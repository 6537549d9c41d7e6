import fs from "node:fs";
import { expect, test } from "vitest";
import { call, type Keywords } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { type TestContext, testContext } from "../../../test/support/context.ts";
import { scratch } from "../../../test/support/scratch.ts";

const saying = (word: string) => `import { defineFunction } from "saltern";
export const word = defineFunction({ summary: "", args: {}, run: () => "${word}" });`;

const run = async (context: TestContext, name: string, kwargs: Keywords = {}) =>
  toPlain(await call(context, name, [], kwargs));

test("a tree with no custom modules syncs, and nothing is written", async () => {
  const context = testContext({ files: { "_states/README": "" } });
  expect(await run(context, "saltutil.sync_all")).toMatchObject({ modules: [], states: [], pillar: [] });
  expect(fs.existsSync(`${context.root}/run/var/cache/saltern/minion/extmods`)).toBe(false);
});

test("a sync copies what differs, and removes what has gone", async () => {
  const files = { "_modules/a.ts": saying("one"), "_modules/b/index.js": saying("b"), "_returners/r.py": "" };
  const context = testContext({ files });
  expect(await run(context, "saltutil.sync_all")).toMatchObject({
    modules: ["modules.a", "modules.b.index"],
    returners: ["returners.r"],
  });
  expect(context.logged.join()).toContain("never loaded: returners.r");
  expect([await run(context, "a.word"), await run(context, "b.word")]).toEqual(["one", "b"]);
  expect(await run(context, "saltutil.list_extmods")).toEqual({ modules: ["a", "index"], returners: ["r"] });
  expect(await run(context, "saltutil.sync_modules")).toEqual([]);

  fs.writeFileSync(`${context.root}/salt/_modules/a.ts`, saying("three"));
  fs.rmSync(`${context.root}/salt/_modules/b`, { recursive: true });
  expect(await run(context, "saltutil.sync_modules")).toEqual(["modules.a"]);
  expect(await run(context, "a.word")).toBe("three");
  await expect(run(context, "b.word")).rejects.toThrow("not available");
});

test("the lists pick modules, and a slip in the environment removes none", async () => {
  const context = testContext({ files: { "_modules/a.ts": saying("a"), "_modules/b.ts": saying("b") } });
  expect(await run(context, "saltutil.sync_modules", { extmod_blacklist: { modules: ["a"] } })).toEqual(["modules.b"]);
  expect(await run(context, "saltutil.sync_modules", { extmod_whitelist: "a" })).toEqual(["modules.a"]);
  await expect(run(context, "saltutil.sync_modules", { saltenv: "bsae" })).rejects.toThrow("no environment 'bsae'");
  expect(await run(context, "saltutil.list_extmods")).toEqual({ modules: ["a"] });
});

test("the top file chooses the environments, and the later one wins", async () => {
  const root = scratch({
    "base/top.sls": "base: {'*': [x]}\ndev: {node1: [x]}\nprod: {other: [x]}",
    ...Object.fromEntries(["base", "dev", "prod"].map((name) => [`${name}/_modules/a.ts`, saying(name)])),
  });
  const file_roots = Object.fromEntries(["base", "dev", "prod"].map((name) => [name, [`${root}/${name}`]]));
  const context = testContext({ options: { file_roots } });
  expect(await run(context, "saltutil.sync_modules")).toEqual(["modules.a"]);
  expect(await run(context, "saltutil.sync_modules")).toEqual([]);
  expect(await run(context, "a.word")).toBe("dev");
  await run(context, "saltutil.sync_modules", { saltenv: "prod" });
  expect(await run(context, "a.word")).toBe("prod");
});

test("module_dirs and extension_modules need no sync, and a sync leaves them alone", async () => {
  const root = scratch({ "dirs/a.ts": saying("a"), "ext/modules/b.ts": saying("b") });
  const context = testContext({ options: { module_dirs: [`${root}/dirs`], extension_modules: `${root}/ext` } });
  await run(context, "saltutil.sync_all");
  expect([await run(context, "a.word"), await run(context, "b.word")]).toEqual(["a", "b"]);
});

test("a masterless highstate syncs the ext_pillar that it needs, unless it is told not to", async () => {
  const files = {
    "top.sls": "base: {'*': [x]}",
    "x.sls": "{{ pillar.who }}: test.nop",
    "_pillar/own.ts": `import { definePillar } from "saltern";
export default definePillar({ summary: "", args: {}, compile: (_, { minion }) => ({ who: minion }) });`,
  };
  const highstate = (options: object) =>
    run(testContext({ files, options: { ext_pillar: [{ own: null }], ...options } }), "state.highstate");
  expect(Object.values((await highstate({})) as object)).toMatchObject([{ name: "node1", result: true }]);
  expect(String(await highstate({ autoload_dynamic_modules: false }))).toContain("saltutil.sync_pillar");
});
