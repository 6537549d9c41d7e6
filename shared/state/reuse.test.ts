// A process keeps the last tree that it compiled. That may never show.
import fs from "node:fs";
import { expect, test } from "vitest";
import { RunningJob } from "../../minion/job.ts";
import { type TestSite, testContext } from "../../test/support/context.ts";
import { applySls } from "../../test/support/states.ts";
import { call } from "../functions/call.ts";
import type { WritingContext } from "../functions/context.ts";
import { type CompileRequest, compileSls } from "./compile.ts";
import { field, placeOf } from "./low.ts";

const compile = (site: TestSite, request: Partial<CompileRequest> = {}) =>
  compileSls(testContext(site), { sls: ["a"], ...request });

const ids = async (...request: Parameters<typeof compile>): Promise<string[]> =>
  (await compile(...request)).states.map((low) => field(low, "__id__"));

const nextJob = (context: WritingContext): WritingContext => ({ ...context, memo: new Map(), job: new RunningJob() });

test("a tree that renders to the same is not compiled again", async () => {
  const files = { "a.sls": "include: [b]\n{{ 'one' }}: test.nop\n", "b.sls": "two: test.nop\n" };
  expect((await compile({ files })).states).toBe((await compile({ files })).states);
});

test("an edited file counts, and so does one that is included or imported", async () => {
  const a = "{% from 'map.jinja' import name %}\ninclude: [b]\n{{ name }}: test.nop\n";
  const files = { "a.sls": a, "b.sls": "two: test.nop\n", "map.jinja": "{% set name = 'one' %}" };
  expect(await ids({ files })).toEqual(["two", "one"]);
  files["b.sls"] = "six: test.nop\n";
  expect(await ids({ files })).toEqual(["six", "one"]);
  files["map.jinja"] = "{% set name = 'ten' %}";
  expect(await ids({ files })).toEqual(["six", "ten"]);
  files["a.sls"] = a.replace("include: [b]", "");
  expect(await ids({ files })).toEqual(["ten"]);
});

test("a file that comes or goes counts", async () => {
  const files = { "a.sls": "include: ['b*']\n", "b1.sls": "one: test.nop\n" };
  expect(await ids({ files })).toEqual(["one"]);
  expect(await ids({ files: { ...files, "b2.sls": "two: test.nop\n" } })).toEqual(["one", "two"]);
  expect(await ids({ files })).toEqual(["one"]);
  expect((await compile({ files: { "a.sls": files["a.sls"] } })).errors).toEqual([expect.stringContaining("'b*'")]);
});

test("a changed pillar or grain counts", async () => {
  const files = { "a.sls": "{{ pillar.p }}-{{ grains.g }}: test.nop\n" };
  expect(await ids({ files, pillar: { p: 1 }, grains: { g: 1 } })).toEqual(["1-1"]);
  expect(await ids({ files, pillar: { p: 2 }, grains: { g: 1 } })).toEqual(["2-1"]);
  expect(await ids({ files, pillar: { p: 2 }, grains: { g: 2 } })).toEqual(["2-2"]);
});

test("exclusions, options and the environment count", async () => {
  const files = { "a.sls": "two: test.nop\none:\n  test.nop:\n    - require_in: [two]\n" };
  expect(await ids({ files })).toEqual(["two", "one"]);
  expect(await ids({ files }, { exclude: [new Map([["id", "two"]])] })).toEqual(["one"]);
  expect((await compile({ files })).states[0]?.has("require")).toBe(true);
  expect(await ids({ files, options: { state_auto_order: false } })).toEqual(["one", "two"]);
  const options = { disabled_requisites: ["require_in"] };
  expect((await compile({ files, options })).states[0]?.has("require")).toBe(false);

  const { root } = testContext({ files });
  const context = testContext({ options: { file_roots: { base: [`${root}/salt`], dev: [`${root}/salt`] } } });
  for (const saltenv of ["base", "dev"])
    expect((await compileSls(context, { sls: ["a"], saltenv })).states[0]?.get("__env__")).toBe(saltenv);
});

test("the same text from another line has that line", async () => {
  const files = { "a.sls": "{% if pillar.first -%}\none: test.nop\n{% else -%}\none: test.nop\n{% endif %}" };
  const lines = async (first: boolean) =>
    (await compile({ files, pillar: { first } })).states.map((low) => placeOf(low)?.line);
  expect([await lines(true), await lines(false)]).toEqual([[2], [4]]);
});

test("a template's calls are made at each run", async () => {
  const context = testContext({
    files: { "a.sls": "{% do salt['file.append'](opts.root_dir ~ '/../out/log', 'x') %}\none: test.nop\n" },
  });
  fs.writeFileSync(`${context.root}/out/log`, "");
  for (const _ of [1, 2, 3]) expect((await applySls(nextJob(context), "a")).order).toEqual(["one"]);
  expect(fs.readFileSync(`${context.root}/out/log`, "utf8")).toBe("x\nx\nx\n");
});

test("what a template or a guard does to a state's arguments is gone by the next run", async () => {
  const context = testContext({
    files: {
      "a.sls": `one:
  file.managed:
    - name: {{ opts.root_dir }}/../out/one
    - source: salt://one.j2
    - template: jinja
    - defaults: {seen: []}
    - onlyif:
      - fun: slsutil.update
        args: [{list: [1]}, {list: [2]}, true, true]
`,
      "one.j2": "{% do defaults.seen.append(1) %}{{ defaults.seen }} {{ onlyif[0].args[0] }}",
    },
  });
  for (const _ of [1, 2]) {
    expect((await applySls(nextJob(context), "a")).retcode).toBe(0);
    expect(fs.readFileSync(`${context.root}/out/one`, "utf8")).toBe("[1] {'list': [1]}");
  }
});

test("a state that is disabled between two runs is not run", async () => {
  const files = { "a.sls": "one: test.nop\n" };
  expect((await applySls(testContext({ files }), "a")).retcode).toBe(0);
  const { results } = await applySls(testContext({ files, grains: { state_runs_disabled: ["test.*"] } }), "a");
  expect(results.one?.comment).toContain("is disabled");
});

test("what a custom state does to its declaration is gone by the next run", async () => {
  const context = testContext({
    files: {
      "a.sls": "one:\n  my.own:\n    - items: [a]\n",
      "_states/my.js": `import { anyValue, change, defineState, text } from "saltern";
const spoil = ({ state }) => state.written.get("items").push("b");
export const own = defineState({
  summary: "It.",
  args: { name: text(), items: anyValue() },
  plan({ items }, context) {
    spoil(context);
    return change({ items }, (applying) => void spoil(applying));
  },
});`,
    },
  });
  await call(context, "saltutil.sync_states");
  for (const _ of [1, 2])
    expect((await applySls(nextJob(context), "a")).results.one?.changes).toEqual({ items: ["a"] });
});
