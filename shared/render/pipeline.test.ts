import fs from "node:fs";
import { expect, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { type Dict, toDict, toPlain } from "../values/value.ts";
import { renderSls, renderText } from "./pipeline.ts";

const sls = (source: string | Uint8Array) => ({ source, path: "app/web/init.sls", sls: "app.web" });

test("a key keeps the line that it had before Jinja", async () => {
  const source = "{% for n in [1, 2] %}\n{# c #}\nid{{ n }}:\n  a: b\n{% endfor %}\nlast: 1\n";
  const { data, places } = await renderSls(testContext(), sls(source));
  expect(["id1", "id2", "last"].map((key) => places.of(data as Dict, key)?.line)).toEqual([3, 3, 6]);
});

test.each([
  ["#!mako\na: b", /line 1: The renderer 'mako' is not available/],
  ["#!jinja|yml\na: 1", /Did you mean 'yaml'/],
  ["#!yaml|jinja\na: 1", /'jinja' takes text/],
  ["{% for n in range(9) %}\n\n{% endfor %}\na: b: c", /init.sls, line 4: Invalid YAML/],
  ['#!jinja|json\n{% for n in range(9) %}\n{% endfor %}\n{"a" 1}', /line 4: This is not valid JSON/],
  [Buffer.from("a: 1\nb: \xe9\n", "latin1"), /line 2: .*UTF-8/],
  ["a: {{ salt['tset.ping']() }}", /Did you mean 'test.ping'/],
  ["a: {{ salt.test.pnig() }}", /Did you mean 'test.ping'/],
  ["a: {{ '::/64' | network_hosts }}", /too many to list/],
  ["a: {{ '::1' | is_ip('privat') }}", /Did you mean 'private'/],
  ["a: {{ 'abc' | base64_decode }}", /not Base64/],
])("explains mistake %#", async (source, message) => {
  await expect(renderSls(testContext(), sls(source))).rejects.toThrow(message);
});

test("the options choose and limit the renderers", async () => {
  const context = testContext({ options: { renderer: "yaml", renderer_blacklist: ["jinja"] } });
  expect(toPlain((await renderSls(context, sls("a: '{{ b }}'"))).data)).toEqual({ a: "{{ b }}" });
  await expect(renderSls(context, sls("#!jinja|yaml\na: 1"))).rejects.toThrow(/ruled out/);
  await expect(renderText(context, { ...sls("x"), renderer: "mako" })).rejects.toThrow(/'mako' is not available/);
});

test("an import that changes within a job is read anew", async () => {
  const context = testContext({ files: { "v.jinja": "{% set v = 1 %}" } });
  const request = { source: "{% from 'v.jinja' import v %}{{ v }}{{ w }}\n", path: "t", variables: toDict({ w: "!" }) };
  expect(await renderText(context, request)).toBe("1!\n");
  fs.writeFileSync(`${context.root}/salt/v.jinja`, "{% set v = 2 %}");
  expect(await renderText(context, request)).toBe("2!\n");
});

test("what a template does to opts ends with the job", async () => {
  const context = testContext();
  await renderText(context, { source: "{% do opts.update({'id': 'other'}) %}", path: "t" });
  expect(await renderText({ ...context, memo: new Map() }, { source: "{{ opts.id }}", path: "t" })).toBe("node1");
});

test.each([
  ["ifelse('other', 1, 'node*', 2, 3)", "2"],
  ["[[1, 1, 2] | is_sorted, ['b', 'a'] | is_sorted]", "[True, False]"],
  ["({'a': 1} | json | load_yaml).a", "1"],
  ["['a', 'b'] | map('md5') | map('length') | list", "[32, 32]"],
  ["range(9) | random_shuffle(seed='x') == range(9) | random_shuffle(seed='x')", "True"],
  ["range(9) | random_shuffle | sum, range(9) | random_sample(2) | length, 5 | random_str | length", "(36, 2, 5)"],
  ["'2002/12/25' | strftime, '2002-12-25' | strftime('%d')", "('2002-12-25', '25')"],
  ["tplpath | is_text_file, tplpath | is_bin_file, tplpath | file_hashsum('md5') == 'x' | md5", "(True, False, True)"],
])("{{ %s }}", async (expression, expected) => {
  const context = testContext({ files: { "app/web/init.sls": "x" } });
  expect(await renderText(context, sls(`{{ ${expression} }}`))).toBe(expected);
});
