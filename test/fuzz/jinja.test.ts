import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../shared/errors.ts";
import { FILTERS } from "../../shared/jinja/builtins/filters.ts";
import { GLOBALS } from "../../shared/jinja/builtins/globals.ts";
import { TESTS } from "../../shared/jinja/builtins/tests.ts";
import { renderTemplate } from "../../shared/jinja/render.ts";
import { damaged, fuzz, soup, unlessRefused } from "../support/fuzz.ts";

const LIBRARY = "{% macro m(a=1) %}{{ a }}{% endmacro %}{% set v = [1] %}{% block b %}x{% endblock %}";
const render = (source: string) =>
  renderTemplate(source, { file: "t", maxSteps: 2000, load: (name) => (name === "lib" ? LIBRARY : undefined) });
const survives = (source: string) => unlessRefused(async () => (await render(source)).origin(2));

const PIECES = [
  ..."{{ }} {% %} {# #} {%- -%} {%+ ( ) [ ] { } , : . | = * ** ~ - ' \" \\ \\x \\U99999999 \\N{ 0x 1e 1_ é 😀".split(
    " ",
  ),
  ..."if else elif endif for in endfor set endset macro endmacro call raw endraw block not is loop a 1".split(" "),
  ...[" ", "\n", "\r", "\0", "#jinja2:", "caller", "super()", "self", "__proto__", "constructor"],
];
const TEMPLATES = [
  "{% for a, b in {'x': 1}.items() if b recursive %}{{ loop.index }}{{ loop([]) }}{% break %}{% else %}-{% endfor %}",
  "{% macro f(a, b=2) %}{{ caller(a) }}{{ varargs }}{% endmacro %}{% call(x) f(1, *[2], **{}) %}{{ x }}{% endcall %}",
  "{% from 'lib' import m as n, v with context %}{% import 'lib' as l %}{{ n() ~ l.v[0:1:1] }}{% include ['no', 'lib'] %}",
  "{% extends 'lib' %}{% block b scoped %}{{ super() }}{% endblock b %}",
  "{% set n = namespace(a=1) %}{% set n.a = 2 %}{% set t | upper %}x{% endset %}{% do [].append(t) %}",
  "{% raw %}{{ {% endraw %}{# c #}\n{%- filter indent(2) -%} a {% endfilter %}{% with a = 1 %}{{ a }}{% endwith %}",
  "#jinja2: {\"trim_blocks\": true}\n{% if 1 is odd %}{{ '%s %5.2f' % ('\\u00e9', 1.5e3) }}{% elif 0 %}{% endif %}",
  "{{ '{0!r:>5} {a[0]:,.2f}'.format(1, a=[2]) if not none else (1,) }}",
];

const atom = fc.constantFrom(
  ..."0 1 -1 3 2.5 -0.0 1e400 (1e400-1e400) 10**30 none true nothing '' 'a' '%s' '%(a)d' '{}' '{:{}}' '0.a' 'é😀'".split(
    " ",
  ),
  ..."[] [1,'a',none] [[1,2]] [{'a':1}] () (1,2) {} {'a':1} {1:[]} range(3) 'a'.encode() namespace() dict".split(" "),
);
const METHODS = `split rsplit join format replace center zfill strip find index count startswith partition encode decode
  splitlines expandtabs translate get pop update setdefault items insert extend sort remove to_bytes hex next`.split(
  /\s+/,
);
const KEYWORDS = "attribute default reverse width start key sep precision".split(" ");
const { expression } = fc.letrec<{ expression: string }>((tie) => {
  const inner = tie("expression");
  const keyword = fc.tuple(fc.constantFrom(...KEYWORDS), atom).map((pair) => pair.join("="));
  const args = fc
    .tuple(fc.array(inner, { maxLength: 3 }), fc.option(keyword, { freq: 2 }))
    .map(([given, named]) => `(${[...given, ...(named ? [named] : [])].join(", ")})`);
  const suffix = fc.constantFrom(
    ...[...FILTERS.keys()].map((name) => `|${name}`),
    ...[...TESTS.keys()].filter((name) => /^\w/.test(name)).map((name) => ` is ${name}`),
    ...METHODS.map((name) => `.${name}`),
  );
  const operator = fc.constantFrom(..."+ - * / // % ** ~ < == in and".split(" "));
  return {
    expression: fc.oneof(
      { maxDepth: 2 },
      atom,
      fc.tuple(inner, suffix, fc.oneof(fc.constant("()"), args)).map(([a, name, rest]) => `((${a})${name}${rest})`),
      fc.tuple(inner, operator, inner).map((parts) => `(${parts.join(" ")})`),
      fc.tuple(inner, fc.array(atom, { minLength: 1, maxLength: 3 })).map(([a, at]) => `(${a})[${at.join(":")}]`),
      fc.tuple(fc.constantFrom(...GLOBALS.keys()), args).map((parts) => parts.join("")),
    ),
  };
});

fuzz("any text renders or is refused", fc.oneof(soup(PIECES), damaged(TEMPLATES, PIECES)), survives);

fuzz("any expression gives a value or is refused", expression, (text) => survives(`{{ ${text} }}`));

test.each(TEMPLATES)("the undamaged %s renders", async (source) => void (await render(source)));

test.each([
  ["brackets", `{{ ${"[".repeat(50_000)} }}`],
  ["signs", `{{ ${"-".repeat(50_000)}1 }}`],
  ["filters", `{{ 1${"|abs".repeat(50_000)} }}`],
  ["blocks", "{% if 1 %}".repeat(50_000)],
])("endless %s are refused", (_, source) => expect(render(source)).rejects.toThrow(UserError));
