import { expect, test } from "vitest";
import { type TestSite, testContext } from "../../test/support/context.ts";
import { scratch } from "../../test/support/scratch.ts";
import type { PillarRequest } from "../functions/context.ts";
import { toDict, toPlain } from "../values/value.ts";
import { compilePillar } from "./compile.ts";

const compiled = async (site: TestSite, request?: PillarRequest) =>
  toPlain(await testContext(site).pillar.compile(request));
const top = (...names: string[]): string => `base: {'*': [${names.join(", ")}]}`;

test("one environment's pillar never shows in another's, nor in its templates", async () => {
  const root = scratch({
    "base/top.sls": top("p"),
    "base/p.sls": "secret: 1",
    "qa/top.sls": "qa: {'*': [p]}\nbase: {'*': [p]}",
    "qa/p.sls": "sees: {{ pillar | length }}\nenv: {{ opts.pillarenv }}",
  });
  const { pillar } = testContext({
    options: { pillar_roots: { __env__: [`${root}/__env__`] }, pillarenv_from_saltenv: true },
  });
  expect(toPlain(await pillar.current())).toEqual({ secret: 1 });
  expect(toPlain(await pillar.compile({ saltenv: "qa" }))).toEqual({ sees: 0, env: "qa" });
});

test("templates see the override, import from the pillar roots, and fetch from the file roots", async () => {
  const source =
    "{% import_yaml 'x' as x %}\n{{ x }}: {{ salt['cp.get_file_str']('salt://x') }}\nv: 0\nseen: {{ pillar.v }}";
  const site = { files: { x: "files" }, pillarFiles: { "top.sls": top("p"), "p.sls": source, x: "pillar" } };
  expect(await compiled(site, { override: toDict({ v: 2 }) })).toEqual({ pillar: "files", v: 2, seen: 2 });
});

test("includes may form a circle, and one file may be included with different defaults", async () => {
  const pillarFiles = {
    "top.sls": top("a"),
    "a/init.sls": "include: [.b, {u: {key: 'x:y', defaults: {n: 1}}}, {u: {key: z, defaults: {n: 2}}}]\nwho: a",
    "a/b.sls": "include: [a]\nwho: b\nb: 1",
    "b.sls": "unrelated: 1",
    "u.sls": "n: {{ n }}",
  };
  expect(await compiled({ pillarFiles })).toEqual({ who: "a", b: 1, x: { y: { n: 1 } }, z: { n: 2 } });
});

test("the minion learns which file failed, and only the log why", async () => {
  const pillarFiles = { "top.sls": top("ok", "bad", "gone"), "ok.sls": "a: 1", "bad.sls": "{{ hunter2.x }}" };
  const { pillar, logged } = testContext({ pillarFiles });
  const data = toPlain(await pillar.compile());
  expect(data).toEqual({ a: 1, _errors: [expect.stringContaining("'bad'"), expect.stringContaining("'gone'")] });
  expect(JSON.stringify(data)).not.toContain("hunter2");
  expect(logged.join()).toMatch(/bad\.sls, line 1.*hunter2/s);
  expect(JSON.stringify(await compiled({ pillarFiles, options: { pillar_safe_render_error: false } }))).toContain(
    "hunter2",
  );
});

test("external sources win over files, unless they come first", async () => {
  const pillarFiles = {
    "top.sls": "base: {'*': [p], 'I@id:node1': [q]}",
    "p.sls": "a: file",
    "q.sls": "b: {{ pillar.id }}",
  };
  const ext_pillar = [{ cmd_yaml: "echo 'id: %s'" }, { cmd_json: { command: `echo '{"a": "command"}'` } }];
  expect(await compiled({ pillarFiles, options: { ext_pillar } })).toEqual({ a: "command", id: "node1" });
  const first = await compiled({ pillarFiles, options: { ext_pillar, ext_pillar_first: true } });
  expect(first).toEqual({ a: "file", id: "node1", b: "node1" });
});

test("an unknown source, a missing program and an id that a shell would read are errors", async () => {
  const ext_pillar = [{ vault: "x" }, { cmd_yaml: "echo 'a: %s'" }, { cmd_json: "/absent/program" }];
  const _errors = ["'vault' is not supported", "'cmd_yaml' failed", "'cmd_json' failed"].map((part) =>
    expect.stringContaining(part),
  );
  expect(await compiled({ options: { id: "it's", ext_pillar } })).toEqual({ _errors });
});

test("a file tree gives a minion its nodegroups' files, and its own over them", async () => {
  const root_dir = scratch({
    "hosts/node1/d/a": "host\n",
    "hosts/node1/d/k.pem": "key\n",
    "hosts/node2/other": "",
    "nodegroups/all/d/a": "group\n",
    "nodegroups/all/b": "group\n",
    "nodegroups/dbs/c": "",
  });
  const options = {
    nodegroups: { all: "*", dbs: "db*" },
    ext_pillar: [{ file_tree: { root_dir, keep_newline: ["*.pem"] } }],
  };
  expect(await compiled({ options })).toEqual({ b: "group", d: { a: "host", "k.pem": "key\n" } });
});

test("pillar_opts gives the options without their secrets", async () => {
  const nested = { "nacl.config": { sk: "hunter2" }, returner: { pgjsonb: { pass: "hunter2" } } };
  const data = await compiled({ options: { pillar_opts: true, db: { host: "h", password: "hunter2" }, ...nested } });
  expect(data).toMatchObject({ master: { db: { host: "h" } } });
  expect(JSON.stringify(data)).not.toContain("hunter2");
});

test("on the master, a minion chooses neither an sdb URI nor its profile", async () => {
  const vault = { driver: "yaml", files: [`${scratch({ "v.yaml": "ours: fine\ntheirs: hunter2" })}/v.yaml`] };
  const pillarFiles = {
    "top.sls": top("option", "grain", "profile"),
    "option.sls": "option: {{ salt['config.get']('mail') }}",
    "grain.sls": "grain: {{ salt['config.get']('site') }}",
    "profile.sls": "profile: {{ salt['sdb.get']('sdb://own/theirs') }}",
  };
  const options = { vault, mail: "sdb://vault/ours" };
  const context = testContext({ pillarFiles, options, grains: { site: "sdb://vault/theirs" } });
  const compile = async (role: "master" | "minion") =>
    toPlain(
      await compilePillar({ ...context, config: { ...context.config, role } }, { override: toDict({ own: vault }) }),
    );
  expect(await compile("minion")).toMatchObject({ option: "fine", grain: "hunter2", profile: "hunter2" });
  expect(await compile("master")).toEqual({
    option: "fine",
    profile: "sdb://own/theirs",
    own: vault,
    _errors: [expect.stringContaining("grain")],
  });
});
