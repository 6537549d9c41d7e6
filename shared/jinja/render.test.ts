import { describe, expect, test } from "vitest";
import { UserError } from "../errors.ts";
import { text } from "../functions/args.ts";
import { parseJson } from "../values/json.ts";
import { toDict } from "../values/value.ts";
import { defineFilter } from "./filter.ts";
import { Callable, type Item } from "./objects.ts";
import { renderTemplate, type TemplateRequest } from "./render.ts";

const FILES = new Map(
  Object.entries({
    base: "<{% block a %}A{% block b %}B{% endblock %}{% endblock %}|{{ x | default('-') }}>",
    mid: "{% extends 'base' %}{% block b %}m{{ super() }}{% endblock %}",
    lib: "{% set v = 1 %}{% import 'base' as hidden %}{% macro m(a, b=v) %}{{ a }}{{ b }}{{ x | d }}{% endmacro %}t",
    needy: "{% block r required %}{% endblock %}",
    self: "{% include 'self' %}",
    "web/near": "{% set where = 'web' %}",
    "db/map": "{% from './near' import where %}{% set seen = tpldir ~ ' ' ~ tplfile ~ ' ' ~ where %}",
    "db/near": "{% set where = 'db' %}",
    "db/own": "{% set dir = tpldir %}",
    states: "{% macro two() %}\none: 1\ntwo: 2\n{% endmacro %}",
    broken: "\n{% macro m() %}\n{{ 1 / 0 }}{% endmacro %}",
    "data.json": '{"a":\n {{ 1 + 1 }}}',
  }),
);

const later = new Callable("later", async ([item = null]) => item);

const request = (more: Partial<TemplateRequest> = {}): TemplateRequest => ({
  file: "web/t.sls",
  variables: new Map<string, Item>([
    ["later", later],
    ["tpldir", "web"],
  ]),
  load: async (path) => FILES.get(path),
  filters: { slowly: defineFilter({ value: text() }, async ({ value }) => `${value}!`) },
  parsers: { yaml: (source) => source, json: (source) => parseJson(source) },
  ...more,
});

const render = async (source: string, more?: Partial<TemplateRequest>): Promise<string> =>
  (await renderTemplate(source, request(more))).text;

describe("tags", () => {
  test.each([
    ["{% if 0 %}a{% elif 1 %}b{% else %}c{% endif %}", "b"],
    ["{% for (a, b), c in [((1, 2), 3)] %}{{ a, b, c }}{% endfor %}", "(1, 2, 3)"],
    [
      "{% for i in range(5) if i is odd %}{{ loop.last }}{{ loop.revindex }}{{ loop.previtem | d }};{% endfor %}",
      "False2;True11;",
    ],
    ["{% for i in 'aab' %}{{ loop.cycle(1, 2) }}{{ loop.changed(i) }}{% endfor %}", "1True2False1True"],
    ["{% set n = namespace(f=0) %}{% for i in range(5) if n.f < 2 %}{{ i }}{% set n.f = i %}{% endfor %}", "012"],
    ["{% set c = 0 %}{% for a in [1, 2] %}{% set c = c + 1 %}{{ c }}{% endfor %}{{ c }}", "110"],
    [
      "{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{{ i }}{% endfor %}",
      "02",
    ],
    ["{% for i in [] %}{% else %}e{% endfor %}{% for i in [1] %}{% break %}{% else %}e{% endfor %}", "ee"],
    ["{% for i in [[1, [2]], 3] recursive %}{{ loop(i) if i is list else loop.depth }}{% endfor %}", "231"],
    ["{% set a, b = 1, 2 %}{% with a = b, b = a %}{{ a }}{{ b }}{% endwith %}{{ a }}", "211"],
    ["{% set x | upper %}a{% set y = 1 %}{% endset %}{{ x }}{{ y is defined }}", "AFalse"],
    ["{% filter upper | replace('A', 'x') %}ab{% endfilter %}", "xB"],
    [
      "{% macro m(a, b=a + 1) %}{{ a, b, varargs, kwargs }}{% endmacro %}{{ m(1) }}{{ m(*[1, 2, 3], **{'k': 4}) }}",
      "(1, 2, (), {})(1, 2, (3,), {'k': 4})",
    ],
    ["{% macro m() %}[{{ caller(1) }}]{% endmacro %}{% call(x, y=3) m() %}{{ x + y }}{% endcall %}", "[4]"],
    [
      "{% set x = 5 %}{% import 'lib' as l with context %}{% set x = 6 %}{{ l.m(1) }}{{ l }}{{ l.hidden is defined }}",
      "115tFalse",
    ],
    ["{% set x = 5 %}{% from 'lib' import m, v as w, z %}{{ m(b=3, a=2) }}{{ w }}{{ z is defined }}", "231False"],
    ["{% include ['none', 'lib'] %}{% include 'none' ignore missing %}", "t"],
    ["{% extends 'mid' %}{% set x = 3 %}no{% block b %}c{{ super() }}{{ super.super() }}{% endblock %}", "<AcmBB|3>"],
    ["{% extends 'base' %}{% block a %}{{ self.b() }}{{ self.b() }}{% endblock a %}", "<BB|->"],
    [
      "{% for x in [1] %}{% block a scoped %}{{ x }}{% endblock %}{% block b %}{{ x | d(0) }}{% endblock %}{% endfor %}",
      "10",
    ],
    ["{% import_json 'data.json' as d %}{% load_json as e %}[{{ d.a }}]{% endload %}{{ e }}", "[2]"],
    ["{% import_text 'lib' as t %}{% load_text as u %}{{ t }}{% endload %}{{ t + u }}", "tt"],
    [
      "{% from './near' import where %}{% from 'db/map' import seen %}{{ where }} {{ seen }} {{ tpldir }}",
      "web db db/map db web",
    ],
    ["{% from 'db/own' import dir with context %}{{ dir }}", "web"],
    ["{% import 'lib' as l %}{% from './near' import where %}{{ where }}", "web"],
    ["{% autoescape true %}{{ '<' }}{{ '<' | safe }}{% endautoescape %}{{ '<' }}", "&lt;<<"],
    ["{% if 0 %}{{ 1 | unheard_of }}{% endif %}", ""],
    ["a {{- ' b ' -}} \n c {#- note #} {% raw %}{{ x }}{% endraw %}\r\n", "a b c {{ x }}\n"],
    ["{{ {'a': {'b': '}}'}}}}", "{'a': {'b': '}}'}}"],
    ['#jinja2: {"trim_blocks": true}\n{% if 1 %}\na\n{% endif %}\nb', "a\nb"],
    ["#!/bin/sh\n#jinja2:variable_start_string:'[%', variable_end_string: '%]'\n[% 1 %]{{ 2 }}", "#!/bin/sh\n1{{ 2 }}"],
  ])("%s", async (source, expected) => expect(await render(source)).toBe(expected));
});

test.each([
  [{ trim_blocks: true, lstrip_blocks: true }, "  {% if 1 %}\n  a\n  {%+ endif +%}\nb", "  a\n  \nb"],
  [
    { line_statement_prefix: "%", line_comment_prefix: "##" },
    "% for i in [1,\n2]:\n{{ i }} ## note\n% endfor",
    "1\n2\n",
  ],
  [{ newline_sequence: "\r\n" }, "a\nb", "a\r\nb"],
  [{ keep_trailing_newline: true }, "a\n", "a\n\n"],
  [{ comment_start_string: "<#", comment_end_string: "#>" }, "${#a}<# note #>", "${#a}"],
])("the options %j", async (options, source, expected) => {
  expect(await render(source, { options: toDict(options) })).toBe(expected);
});

test("allow_undefined makes a missing name empty and false", async () => {
  expect(await render("[{{ a }}{{ 1 if a else 0 }}{{ a | length }}{{ a == 1 }}]", { allowUndefined: true })).toBe(
    "[00False]",
  );
});

describe("waiting", () => {
  test.each([
    ["{{ later(1) + later(2) * later(3) }} {{ {later('k'): [later(None), 2]} }}", "7 {'k': [None, 2]}"],
    ["{{ later(0) or later(1) < later(2) < 3 }} {{ later('a') if later(1) else raise('no') }}", "True a"],
    ["{% for i in later([1, 2, 3]) if later(i > 1) %}{{ later(i) }}{{ loop.last }}{% endfor %}", "2False3True"],
    ["{% for i in [1, 2, 3] if later(1) %}{{ i }}{% if later(i == 2) %}{% break %}{% endif %}{% endfor %}", "12"],
    ["{% macro m(a=later(1)) %}{{ a }}{{ caller() }}{% endmacro %}{% call m() %}{{ later(2) }}{% endcall %}", "12"],
    ["{{ ['a', 'b'] | map('slowly') | join }}", "a!b!"],
    ["{% for i in range(20000) %}{% do later(i) %}{% endfor %}done", "done"],
  ])("%s", async (source, expected) => expect(await render(source)).toBe(expected));

  test("renders of one template at once keep apart", async () => {
    const source = "{% for i in range(3) %}{{ later(n) }}{% endfor %}";
    const one = (n: number): Promise<string> =>
      render(source, {
        variables: new Map<string, Item>([
          ["later", later],
          ["n", n],
        ]),
      });
    expect(await Promise.all([one(1), one(2)])).toEqual(["111", "222"]);
  });
});

test("each line of output knows where it was written", async () => {
  const source =
    "{% from 'states' import two -%}\n{% for i in [1, 2] -%}\na\n{% endfor -%}\n  {{ two() }}{{ 'x\\ny' }}\n\nz\n";
  const { text: output, origin } = await renderTemplate(source, request());
  const lines = output
    .split("\n")
    .flatMap((line, i) => (line ? `${line} ${origin(i + 1).file}:${origin(i + 1).line}` : []));
  expect(lines).toEqual([
    "a web/t.sls:3",
    "a web/t.sls:3",
    "one: 1 states:2",
    "two: 2 states:3",
    "x web/t.sls:5",
    "y web/t.sls:5",
    "z web/t.sls:7",
  ]);
});

test("a profile block reports its label", async () => {
  const labels: string[] = [];
  expect(
    await render("{% profile as 'p' %}{% set a = 1 %}{% endprofile %}{{ a }}", {
      profile: (label) => labels.push(label),
    }),
  ).toBe("1");
  expect(labels).toEqual(["p"]);
});

describe("errors", () => {
  test.each([
    ["{% set port = 1 %}\n{{ prot }}", "line 2: 'prot' is undefined. Did you mean 'port'?"],
    ["{% set d = {'a': {'name': 1}} %}{{ d.a.nmae }}", "'d.a' (dict) has no key 'nmae'. Did you mean 'name'?"],
    ["{{ none.a.b | default(1) }}", "has no attribute 'a'"],
    ["\n{% for a in b %}\n{% if a %}{% endif %}", "line 2: The 'for' that starts here has no 'endfor'."],
    ["{% if a %}\n{% endfor %}", "line 2: Expected 'endif', not 'endfor'."],
    ["{% fro a in b %}", "There is no tag 'fro'."],
    ["{% break %}", "not directly inside a loop"],
    ["{% set a = {{ b }} %}", "Inside a tag, names need no braces."],
    ["\n{{ a \n", "line 2: The tag that starts here lacks its '}}'."],
    ["{{ 'a }}", "never closed"],
    ["{# a", "The '#}' for this is missing."],
    ["{% macro m() %}{{ 1 | uper }}{% endmacro %}", "There is no filter 'uper'. Did you mean 'upper'?"],
    ["{{ 'a' | indent(widht=2) }}", "indent: there is no argument 'widht'. Did you mean 'width'?"],
    ["{% macro m(a) %}{% endmacro %}{{ m(1, 2) }}", "The macro 'm' takes at most 1 arguments, and got 2."],
    ["{{ 'a' + 1 }}", "'+' does not work between str and int."],
    ["{{ [1, 'a'] | sort }}", "cannot be put in order"],
    ["{% set a, b = [1] %}", "Expected 2 values to unpack, not 1."],
    ["{{ later(1) }}\n{{ raise('stop') }}", "web/t.sls, line 2: stop"],
    ["{% from 'broken' import m %}\n{{ m() }}", "broken, line 3: Division by zero.\n  called from web/t.sls, line 2"],
    ["{% extends 'needy' %}", "The required block 'r' is not filled in."],
    ["{% include '../../base' %}", "There is no template '../../base'."],
    ["#jinja2: trim_block: True\n", "line 1: There is no Jinja option 'trim_block'."],
    ["{% include 'self' %}", "nested 250 deep"],
    ["{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "nested 250 deep"],
    ["{% set l = [1] %}{% for i in l %}{% do l.append(i) %}{% endfor %}", "stopped after 10000 loop turns and calls"],
    ["{{ range(10 ** 9) }}", "The limit is 100000."],
    ["{{ 'a' * 10 ** 10 }}", "too large"],
    ["{{ 9 ** (9 ** 9) }}", "too large"],
    ["{% for i in range(200) %}{{ 'a' * 10 ** 6 }}{% endfor %}", "too large"],
  ])("%s", async (source, message) => {
    const error = await render(source, { maxSteps: 10_000 }).catch((caught) => caught);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toContain(message);
  });

  test("deep brackets are the template's fault", async () => {
    await expect(render(`{{ ${"(".repeat(50_000)}1${")".repeat(50_000)} }}`)).rejects.toThrow(UserError);
  });
});

test("no JavaScript name can be reached", async () => {
  const objects =
    "['', 1, 1.5, [], (), {}, none, range, dict, ''.encode(), namespace(), cycler(1), m, l, self, {}.get]";
  const source = `{% macro m() %}{% endmacro %}{% import 'lib' as l %}
    {%- for name in ['constructor', '__proto__', 'prototype', 'toString', 'call', 'type', 'process', 'globalThis'] -%}
      {%- for o in ${objects} if o[name] is defined or o | attr(name) is defined %}{{ o }}.{{ name }}{% endfor -%}
      {{ name if name is filter or name is test or name in show_full_context() }}
    {%- endfor %}`;
  expect(await render(source)).toBe("");
});
