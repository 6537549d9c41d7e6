import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { sharedFleet } from "../support/fleet.ts";

const EXAMPLE = path.resolve("examples/rolling-upgrade/salt");

const files = {
  "out/conf": "port 80\nversion 1\n",
  "salt/app.sls": `conf:
  file.managed:
    - name: @ROOT@/out/conf
    - contents: [port 80, version {{ pillar.get('version', 1) if grains.role == 'web' else 1 }}]
{% if grains.id == 'web2' and 'version' in pillar %}
migrate:
  cmd.run: [name: touch @ROOT@/out/migrated]
{% endif %}
`,
  "salt/upgrade.sls": `drain:
  salt.function: [name: cmd.run, tgt: db1, arg: [touch @ROOT@/out/drained], prereq: [deploy]]
deploy:
  salt.state: [tgt: '*', sls: app, pillar: {{ pillar | json }}]
restore:
  module.run: [name: test.ping, onchanges: [drain], require: [deploy]]
halt:
  test.fail_without_changes: [failhard: True, onfail: [restore]]
`,
  "salt/outer.sls": `inner:
  salt.runner: [name: state.orch, mods: upgrade, pillar: {version: 2}]
both:
  salt.parallel_runners:
    - runners: {again: [name: state.orch, arg: [upgrade]], up: [name: manage.up]}
login:
  salt.function: [name: test.arg, tgt: db1, kwarg: {password: hunter2}]
later:
  salt.state: [tgt: '__slot__:step:output(login)', sls: app, onchanges: [inner]]
`,
  "salt/doomed.sls": `deploy:
  salt.state: [tgt: 'web*', sls: nosuch, batch: 1, failhard: True]
after:
  test.nop: [require: [deploy]]
typo:
  salt.function: [name: test.pign, tgt: db1]
nobody:
  salt.function: [name: test.ping, tgt: mail*]
`,
  "salt/edges.sls": `single:
  salt.runner: [name: state.orchestrate_single, arg: [test.succeed_with_changes, one]]
heard:
  test.nop: [listen: [single]]
excused:
  salt.state: [tgt: db1, sls: app, timeout: 1, expect_minions: False]
silent:
  salt.state: [tgt: db1, sls: app, timeout: 1]
`,
  "salt/asks.sls": "{% for id in salt.saltutil.runner('cache.grains') %}\n{{ id }}: test.nop\n{% endfor %}",
};

const fleet = sharedFleet({ minions: { web1: { role: "web" }, web2: { role: "web" }, db1: { role: "db" } }, files });

describe("master plan", () => {
  it("groups minions, shows diffs, and changes nothing", async () => {
    const said = await fleet.ok("master plan upgrade pillar='{version: 2}'");
    expect(said.replaceAll(fleet.root, "")).toBe(`? drain (salt.function): would run, effect not predictable
    db1: cmd.run('touch /out/drained')
~ deploy (salt.state): would change
    web1, web2:
      ~ conf (file.managed /out/conf): would change
          @@ -1,2 +1,2 @@
           port 80
          -version 1
          +version 2
    web2:
      ? migrate (cmd.run touch /out/migrated): would run, effect not predictable
    db1: nothing to change
? restore (module.run): would run, effect not predictable
    Would call test.ping.
· halt (test.fail_without_changes): runs only after a failure

Plan of 4 steps: 1 would change, 2 not predictable, 1 only after a failure. It would act on 3 minions. Nothing was changed.
`);
    expect([fs.readdirSync(fleet.path("out")), fleet.read("out/conf")]).toEqual([["conf"], files["out/conf"]]);
  });

  it("goes into nested orchestrations, and leaves slots and secrets alone", async () => {
    const plan = await fleet.json("master plan outer --out=json");
    const actions = (...all: string[]): object[] => all.map((action) => ({ action }));
    expect(plan).toMatchObject({
      ok: true,
      summary: { steps: 11, change: 1, minions: ["db1", "web1", "web2"] },
      steps: [
        { id: "inner", action: "change", steps: actions("unknown", "change", "unknown", "standby") },
        { id: "both", steps: [{ steps: actions("skip", "none", "skip", "standby") }, { action: "unknown" }] },
        { id: "login", groups: [{ minions: ["db1"], comment: "test.arg(password='********')" }] },
        { id: "later", action: "unknown", pending: ["tgt"] },
      ],
    });
    expect(fs.readdirSync(fleet.path("out"))).toEqual(["conf"]);
  });

  it("exits 1 with every prediction that fails", async () => {
    const { status, stdout } = await fleet.sh("master plan doomed");
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /web1, web2: would fail: .*'nosuch'.*after .*would not run.*'test.ping'\?.*matches 'mail\*'/s,
    );
    expect(await fleet.sh("master plan upgrad")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("'upgrade'?"),
    });
    expect(await fleet.sh("master plan upgrade pilar='{}'")).toMatchObject({ status: 2 });
  });
});

describe("master plan, with a minion away", () => {
  it("fails the steps that do not excuse it, and goes on to listeners", async () => {
    await fleet.stop("db1");
    const away = [{ minions: ["db1"], action: "fail" }];
    expect(await fleet.json("master plan edges --out=json")).toMatchObject({
      ok: false,
      steps: [
        { id: "single", steps: [{ id: "one", action: "change" }] },
        { id: "heard", action: "none" },
        { id: "excused", action: "none" },
        { id: "silent", action: "fail", groups: away },
        { id: "listener_heard", action: "change" },
      ],
    });
  });
});

describe("master lint and master graph", () => {
  it("ask the master what a template asks, and render as a minion", async () => {
    expect(await fleet.ok("master lint asks")).toBe("Nothing found in 3 states.\n");
    expect(await fleet.ok("master graph app --minion web2 pillar='{version: 2}'")).toMatch(/^1. conf .*\n2. migrate /);
    expect((await fleet.sh("master lint app --minion web9")).stderr).toContain("no grains of the minion 'web9'");
  });

  it("find nothing in the example", async () => {
    const grains = `'{"roles": ["web"], "port": 1, "home": "/srv/shop"}'`;
    await fleet.ok(`salt 'web*' grains.setvals ${grains}`);
    const pillar = `pillar='{version: "2", slack_channel: ops, programs: {node: node}}' --file-root '${EXAMPLE}'`;
    for (const sls of ["upgrade", "upgrade_by_steps", "app --minion web1"]) {
      expect(await fleet.ok(`master lint ${sls} ${pillar}`)).toMatch(/^Nothing found in [1-9]/);
    }
  });

  it("need no master otherwise", async () => {
    await fleet.stop("master");
    expect(await fleet.ok("master lint upgrade")).toBe("Nothing found in 4 states.\n");
    expect(await fleet.ok("master graph upgrade --format=dot")).toContain('s1 -> s2 [label="prereq"]');
    expect(await fleet.sh("master lint doomed")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^doomed.sls:2: error: .*\ndoomed.sls:6: error: .*\n2 errors and 0 warnings/),
    });
    expect(await fleet.json("master lint asks --out=json")).toMatchObject({
      errors: 1,
      findings: [{ file: "asks.sls", line: 1, message: expect.stringContaining("The master is not running") }],
    });
    expect(await fleet.sh("master plan upgrade")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not running"),
    });
  });
});
