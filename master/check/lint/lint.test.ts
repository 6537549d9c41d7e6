import { describe, expect, it } from "vitest";
import type { TestSite } from "../../../test/support/context.ts";
import { testSubject } from "../../../test/support/subject.ts";
import { lintSubject } from "./lint.ts";

async function lint(main: string, site: TestSite = {}): Promise<string[]> {
  const subject = await testSubject(main, { ...site, files: { "app.sls": "", ...site.files } });
  return (await lintSubject(subject)).map(({ file, line, rule, message }) => `${file}:${line} ${rule} ${message}`);
}

const like = (...patterns: RegExp[]): unknown[] => patterns.map((pattern) => expect.stringMatching(pattern));

const deploy = (more = ""): string => `deploy:\n  salt.state: [tgt: web1, sls: app${more}]\n`;

describe("errors", () => {
  it("are all found at once, on the lines of the file before Jinja", async () => {
    const main = `{% for i in range(3) %}
a{{ i }}:
  file.manged: [name: /a]
{% endfor %}
/b:
  file.managed:
    - contnets: x
    - requre: [a0]
    - makedirs: maybe
c:
  test.nop:
    - require: [file: /bb, cmd: /b]
    - listen: [nothing]
/d:
  file.symlink: [force: True]
e: just text
`;
    expect(await lint(main)).toEqual(
      like(
        /^main.sls:3 unknown-state .*'file.manged'.* Did you mean 'file.managed'/,
        /^main.sls:7 argument .*'contnets'. Did you mean 'contents'/,
        /^main.sls:8 argument .*'requre'. Did you mean 'require'/,
        /^main.sls:9 argument .*'makedirs' must be True or False/,
        /^main.sls:12 dangling-requisite .*'file: \/bb'.* Did you mean '\/b'/,
        /^main.sls:12 dangling-requisite .*Did you mean 'file: \/b'/,
        /^main.sls:13 dangling-requisite 'listen' names/,
        /^main.sls:15 argument .*'target' is required/,
        /^main.sls:16 compile The ID 'e'/,
      ),
    );
  });

  it("include the functions that steps name, and their arguments", async () => {
    const main = `a:
  salt.function:
    - name: test.pign
    - tgt: '*'
    - fail_function: test.ehco
b:
  salt.function:
    - name: test.echo
    - tgt: '*'
    - kwarg: {txet: hi}
manage.pu: salt.runner
jobs.lookup_jid:
  salt.runner:
    - jdi: 1
key.acept: salt.wheel
c:
  module.run:
    - name: test.exception
    - mesage: x
d:
  module.run:
    - test.echo: [a, b]
    - tset.ping: []
e:
  salt.parallel_runners:
    - runners: {one: [name: manage.donw]}
`;
    expect(await lint(main)).toEqual(
      like(
        /:3 unknown-function .*Did you mean 'test.ping'/,
        /:5 unknown-function .*Did you mean 'test.echo'/,
        /:8 argument test.echo: 'text' is required/,
        /:10 argument .*'txet'. Did you mean 'text'/,
        /:11 unknown-function The runner .*Did you mean 'manage.up'/,
        /:13 argument .*'jid' is required/,
        /:14 argument .*'jdi'. Did you mean 'jid'/,
        /:15 unknown-function The wheel function .*Did you mean 'key.accept'/,
        /:19 argument .*'mesage'. Did you mean 'message'/,
        /:22 argument test.echo: it takes at most 1/,
        /:23 unknown-function .*Did you mean 'test.ping'/,
        /:26 unknown-function .*Did you mean 'manage.down'/,
      ),
    );
  });

  it("include all of a rollout's nested mappings", async () => {
    const main = `a:
  salt.rollout:
    - tgt: 'web* and'
    - tgt_type: compound
    - sls: ap
    - balancer: {tgt: lb, bakend: shop}
    - check: {function: test.pign, wait_fro: 3}
    - rollback: app.back
    - notify: {function: slack.post_message, when: never, kwarg: {channel: ops}}
    - failhard: True
b:
  salt.rollout:
    - tgt: web*
    - sls: app
    - balancer: {tgt: lb, backend: shop}
    - check: {status: 200}
`;
    expect(await lint(main)).toEqual(
      like(
        /:3 target .*malformed/,
        /:5 missing-sls .*Did you mean 'app'/,
        /:6 argument .*balancer: .*Did you mean 'backend'/,
        /:6 argument .*'backend' is required/,
        /:7 unknown-function .*'test.ping'/,
        /:7 argument .*check: .*Did you mean 'wait_for'/,
        /:8 missing-sls .*'app.back'/,
        /:9 argument .*'when' must be one of/,
        /:16 argument .*give one of url, function and sls/,
      ),
    );
  });

  it("include SLS files that steps name", async () => {
    const main = `a:
  salt.state: [tgt: x, sls: [app, 'ap*', apq], failhard: True]
b:
  salt.state: [tgt: x, sls: app, saltenv: prod, failhard: True]
c:
  salt.runner: [name: state.orch, mods: mian]
d:
  salt.state: [tgt: x]
`;
    expect(await lint(main)).toEqual(
      like(
        /:2 missing-sls .*'apq'.*'app'/,
        /:4 missing-sls .*'prod'/,
        /:6 missing-sls .*'main'/,
        /:8 .*nothing to apply/,
      ),
    );
  });

  it("name each cycle once", async () => {
    const ring = (ids: string, how: string): string =>
      [...ids].map((id, at) => `${id}: {test.nop: [${how}: [test: ${ids[(at + 1) % ids.length]}]]}\n`).join("");
    expect(await lint(ring("abc", "watch") + ring("de", "require") + ring("fg", "onfail"))).toEqual(
      like(/:1 cycle .*'a' -> 'b' -> 'c' -> 'a'/, /:5 cycle .*'e'.*'d'/, /:6 cycle .*'f' -> 'g' -> 'f'/),
    );
  });

  it("of a file that does not render hide no other file's, and make no requisite dangle", async () => {
    const main = "include: [broken]\na:\n  test.npo: [require: [b]]\n";
    expect(await lint(main, { files: { "broken.sls": "b: test.nop\n{{ nosuch.thing }}\n" } })).toEqual(
      like(/^broken.sls:2 compile .*nosuch/, /^main.sls:3 unknown-state/),
    );
  });

  it("are not made of slots, guards' settings or a prereq", async () => {
    const main = `a:
  file.managed: [name: /a, makedirs: '__slot__:salt:test.true()', unless: 'true', cwd: /, prereq: [b]]
b:
  test.nop: [require: [c]]
c:
  salt.function: [name: test.sleep, tgt: x, arg: ['__slot__:salt:test.echo(1)'], require: [a]]
`;
    expect(await lint(main)).toEqual([]);
  });
});

describe("warnings", () => {
  const report = `${deploy()}report:\n  test.nop: [onfail: [salt: deploy]]\n`;

  it.each([
    "test.fail_without_changes: [",
    "module.run: [name: test.exception, ",
    "module.run: [test.exception: [], ",
    "cmd.run: [name: exit 1, ",
  ])("find a halt that merely requires an onfail step: %s", async (halt) => {
    const main = `${report}halt:\n  ${halt}failhard: True, require: [report]`;
    expect(await lint(`${main}]`)).toEqual(like(/:6 halts-always 'halt' stops the run.*'onfail: \[salt: deploy\]'/s));
    expect(await lint(`${main}, onfail: [salt: deploy]]`)).toEqual([]);
  });

  it("leave alone a step after an onfail step that may well succeed", async () => {
    expect(await lint(`${report}next:\n  cmd.run: [failhard: True, require: [report]]`)).toEqual([]);
  });

  it("find a deploy whose failure nothing depends on", async () => {
    const [drain, restore] = ["drain: test.nop\n", "restore:\n  test.nop: [require: [drain]]\n"];
    expect(await lint(drain + deploy(", prereq_in: [test: drain]") + restore)).toEqual(
      like(/:3 unchecked-deploy .*'deploy'.*goes on with 'restore'.*failhard/s),
    );
    for (const more of [", failhard: True", ", require_in: [test: restore]", ", test: True", ", require: [restore]"]) {
      expect(await lint(drain + deploy(more) + restore), more).toEqual([]);
    }
    expect(await lint(drain + deploy() + restore, { options: { failhard: true } })).toEqual([]);
  });

  it("find grain matches in the pillar top file, however they are written", async () => {
    const top = `base:
  'web*': [a]
  'role:db': [match: grain, a]
  'web* and G@os:Debian': [a]
  dbs: [match: nodegroup, a]
  'L@db1,db2': [a]
`;
    const site = { pillarFiles: { "top.sls": top, "a.sls": "" }, options: { nodegroups: { dbs: "P@role:db.*" } } };
    expect(await lint("a: test.nop", site)).toEqual(
      like(/^pillar:top.sls:3 grain-in-pillar-top .*'role:db'/, /^pillar:top.sls:4 /, /^pillar:top.sls:5 /),
    );
  });

  it("find a source that the file server lacks", async () => {
    const main = `/a: {file.managed: [source: salt://files/mtod]}
/b: {file.managed: [source: [salt://none, salt://files/motd]]}
/c: {file.recurse: [source: salt://files/]}
/d: {file.recurse: [source: salt://files]}
`;
    expect(await lint(main, { files: { "files/motd": "" } })).toEqual(like(/:1 missing-source .*'files\/motd'/));
  });
});
