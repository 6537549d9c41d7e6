import { expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { endedReactions, storedEvents } from "../support/reactions.ts";
import { until } from "../support/scratch.ts";

const append = (text: string, file: string) => `echo ${text} >> @ROOT@/${file}`;
const gated = (name: string) => `${append("begun", name)}; until [ -e @ROOT@/${name}.gate ]; do sleep 0.1; done`;

const files = {
  "rules.yaml": `
- kinds: [salt://kinds.sls?saltenv=other, '@ROOT@/loose/*.sls']
- mend: [salt://mend.sls, salt://gone.sls, salt://fine.sls]
- loop/minion: salt://loop-minion.sls
- loop/master: salt://loop-master.sls
- flood: salt://flood.sls
- queue: salt://queue.sls
- crash: salt://crash.sls
- held: [salt://held.sls, salt://fine.sls]
`,
  "other/kinds.sls": `
new style:
  local.test.arg:
    - tgt: web1
    - args:
      - said: {{ data.data.text | json }}
      - password: hunter2
old style:
  cmd.test.arg:
    - tgt: role:web
    - expr_form: grain
    - arg: [{{ tag }}]
    - kwarg: {by: {{ data.id }}}
    - colour: red
runner:
  runner.event.send:
    - tag: from/runner
wheel: wheel.key.list_all
caller:
  caller.cmd.shell:
    - args: ['${append("caller", "called")}']
`,
  "loose/a.sls": "a: runner.manage.joined\n",
  "loose/b.sls": "b:\n  runner.event.send:\n    - args: [{tag: from/glob}]\n",
  "salt/mend.sls": "ping:\n  local.test.ping:\n    - tgt: {{ data.nothing.here }}\n",
  "salt/fine.sls": "ping:\n  local.test.ping:\n    - tgt: web1\n",
  "salt/loop-minion.sls": "again:\n  local.event.send:\n    - tgt: web1\n    - arg: [loop/minion]\n",
  "salt/loop-master.sls":
    "{% for n in [1, 2] %}\nagain {{ n }}:\n  runner.event.send: [{tag: loop/master}]\n{% endfor %}",
  "salt/flood.sls": `again:\n  local.cmd.run:\n    - tgt: web1\n    - arg: ['salt-call -c @ROOT@/minions/web1 event.send flood']\n`,
  "salt/slow.sls": `slow:\n  cmd.run:\n    - name: ${gated("slow")}\n`,
  "salt/steps.sls": `
state:
  salt.state: [{tgt: web1}, {sls: slow}, {parallel: True}]
function:
  salt.function: [{name: state.apply}, {tgt: web1}, {arg: [slow]}, {parallel: True}]
`,
  "salt/queue.sls": `
{% for n in range(5) %}
direct {{ n }}:
  local.state.apply: [{tgt: web1}, {arg: [slow]}]
{% endfor %}
within:
  runner.state.orch: [{mods: steps}]
`,
  "salt/crash.sls": `
on a minion:
  local.cmd.run: [{tgt: web1}, {arg: ['${gated("job")}']}]
on the master:
  runner.salt.cmd: [{arg: [cmd.shell, '${gated("runner")}']}]
`,
  "salt/held.sls": `{% do salt['cmd.shell']('${gated("render")}') %}\nonce:\n  local.cmd.run: [{tgt: web1}, {arg: ['${append("once", "held")}']}]\n`,
  "salt/boot.sls": `${append("booted", "boot")}: cmd.run\n`,
  "salt/broken.sls": "broken: test.fail_without_changes\n",
};

const fleet = sharedFleet({
  files,
  minions: { web1: { role: "web" } },
  minionOptions: { start_event_grains: ["role"], startup_states: "sls", sls_list: ["boot"] },
  masterOptions: {
    file_roots: { base: ["@ROOT@/salt"], other: ["@ROOT@/other"] },
    ...{ reactor: "@ROOT@/rules.yaml", reactor_loop_limit: 4, reactor_rate_limit: 3, reconnect_grace: 600 },
  },
});

const show = async ({ id }) => JSON.parse(await fleet.ok(`master reactions show ${id} --out=json`));
const statuses = (all) => all.map(({ status }) => status);
const written = (name: string) => until(name, async () => (await fleet.sh(`cat ${name}`)).stdout);

test("a start fires both of its events with the chosen grains, and applies the startup states", async () => {
  const starts = await storedEvents(fleet, "*start");
  expect(starts.map(({ tag }) => tag)).toEqual(["minion_start", "salt/minion/web1/start"]);
  for (const start of starts)
    expect(start).toMatchObject({ sender: "web1", data: { id: "web1", grains: { role: "web" } } });
  expect(await written("boot")).toBe("booted\n");
});

test("a minion with no master applies its startup states from its own files", async () => {
  fleet.write("alone/hello.sls", `${append("hello", "alone.out")}: cmd.run\n`);
  const options = {
    master_type: "disable",
    file_client: "local",
    file_roots: { base: ["@ROOT@/alone"] },
    sls_list: ["hello"],
  };
  await fleet.addMinion("alone", { options, accept: false });
  expect(await written("alone.out")).toBe("hello\n");
  await fleet.stop("alone");
});

test("what salt-call returns is a job, and each of its failed states an event", async () => {
  await fleet.ok("salt-call -c minions/web1 test.echo unheard --no-return-event");
  await fleet.sh("salt-call -c minions/web1 state.apply broken queue=True");
  const own = (await storedEvents(fleet, "salt/job/*/ret/web1")).filter(({ data }) => data.tgt === "web1");
  expect(own).toMatchObject([{ data: { fun: "state.apply", success: false } }]);
  const { jid } = own[0].data;
  expect(await storedEvents(fleet, `salt/job/${jid}/sub/web1/error/*`)).toMatchObject([{ data: { __id__: "broken" } }]);
  expect(await fleet.ok(`salt-run jobs.lookup_jid ${jid} --out=json; true`)).toContain("fail_without_changes");
});

test("every kind of reaction runs, in both styles, and a minion's text is not rendered", async () => {
  await fleet.ok(`salt web1 event.send kinds '{"text": "{{ 6 * 7 }}"}'`);
  const [kinds, loose] = await endedReactions(fleet, "kinds", 2);
  const { actions, warnings } = await show(kinds);
  expect(statuses([kinds, loose, ...actions])).toEqual(Array(7).fill("succeeded"));
  const answer = async ({ jid }) => (await fleet.json(`salt-run jobs.lookup_jid ${jid} --out=json`)).web1;
  expect(await answer(actions[0])).toMatchObject({ kwargs: { said: "{{ 6 * 7 }}", password: "hunter2" } });
  expect(await answer(actions[1])).toMatchObject({ args: ["kinds"], kwargs: { by: "web1" } });
  expect(warnings).toEqual([expect.stringMatching(/kinds\.sls, line 8.*'colour' has no effect/)]);
  expect((await storedEvents(fleet, "from/*")).map(({ tag }) => tag).sort()).toEqual(["from/glob", "from/runner"]);
  expect(fleet.read("called")).toBe("caller\n");
  expect(await fleet.ok(`master reactions show ${kinds.id}`)).toMatch(/local\.test\.arg .*password="\*+" on web1/);
});

test("a broken file is reported, stops no other, and is replayed once it is mended", async () => {
  await fleet.ok("salt-run event.send mend");
  const [broken, gone, fine] = await endedReactions(fleet, "mend", 3);
  expect(statuses([broken, gone, fine])).toEqual(["failed", "failed", "succeeded"]);
  expect((await show(broken)).errors[0]).toMatch(/mend\.sls, line 3/);
  expect((await show(gone)).errors).toEqual(["There is no file salt://gone.sls."]);
  expect(await storedEvents(fleet, `salt/reactor/${broken.id}/error`)).toHaveLength(1);
  expect((await fleet.sh(`master reactions replay ${broken.id}`)).status).toBe(1);
  fleet.write("salt/mend.sls", files["salt/fine.sls"]);
  expect(await fleet.json(`master reactions replay ${broken.id} --out=json`)).toMatchObject({
    status: "succeeded",
    replay_of: broken.id,
  });
});

test("a loop is braked: through a minion, branching on the master, and through a script", async () => {
  await fleet.ok("salt-run event.send loop/minion; salt-run event.send loop/master; salt web1 event.send flood");
  const straight = await endedReactions(fleet, "loop/minion", 6);
  expect(statuses(straight)).toEqual([...Array(5).fill("succeeded"), "braked"]);
  expect(await show(straight[5])).toMatchObject({
    cause: straight[4].id,
    errors: [expect.stringContaining("loop was braked")],
  });
  const branching = statuses(await endedReactions(fleet, "loop/master", 11));
  expect(branching).toEqual([...Array(5).fill("succeeded"), ...Array(6).fill("braked")]);
  expect(statuses(await endedReactions(fleet, "flood", 4))).toEqual([...Array(3).fill("succeeded"), "braked"]);
  expect(fleet.read("master.log").match(/loop was braked/g)).toHaveLength(3);
});

test("state runs queue, also within an orchestration", async () => {
  await fleet.ok("salt-run event.send queue");
  const sent = async () => (await storedEvents(fleet, "salt/job/*/new")).filter(({ data }) => data.arg[0] === "slow");
  await until("all seven jobs", async () => (await sent()).length === 7);
  expect(await written("slow")).toBe("begun\n");
  fleet.write("slow.gate", "");
  expect(statuses(await endedReactions(fleet, "queue", 1))).toEqual(["succeeded"]);
  expect(fleet.read("slow")).toBe("begun\n".repeat(7));
});

test("after a kill, a job is attached to, a runner is lost, and what had not rendered still runs", async () => {
  await fleet.ok("salt web1 event.send crash; salt web1 event.send held");
  for (const name of ["job", "runner", "render"]) await written(name);
  await fleet.kill("master");
  for (const name of ["job", "runner", "render"]) fleet.write(`${name}.gate`, "");
  await fleet.start("master");
  const [crash] = await endedReactions(fleet, "crash", 1);
  expect(statuses([crash, ...(await show(crash)).actions])).toEqual(["lost", "succeeded", "lost"]);
  expect(statuses(await endedReactions(fleet, "held", 2))).toEqual(["succeeded", "succeeded"]);
  expect(["job", "runner", "held", "boot"].map((name) => fleet.read(name))).toEqual([
    "begun\n",
    "begun\n",
    "once\n",
    "booted\n",
  ]);
});

test("rules change by runner and by file, and answer only later events", async () => {
  const steps = [
    "event.send late",
    "reactor.add late salt://fine.sls",
    "event.send late",
    "reactor.set_leader False",
    "event.send late",
    "reactor.set_leader",
  ];
  await fleet.ok(steps.map((step) => `salt-run ${step}`).join(" && "));
  expect(await fleet.json("salt-run reactor.list --out=json")).toContainEqual({ late: ["salt://fine.sls"] });
  await fleet.ok("salt-run reactor.delete late && salt-run event.send late && salt-run reactor.list");
  fleet.write("rules.yaml", "- last: salt://fine.sls\n");
  await fleet.ok("salt-run event.send last");
  await endedReactions(fleet, "last", 1);
  expect(await endedReactions(fleet, "late", 1)).toHaveLength(1);
});

test("`master events` follows the bus, as text or as JSON", async () => {
  const watching = fleet.begin("master events 'note/*' --since 1h --count 2 --out text");
  await fleet.ok(`salt web1 event.send note/a '{"text": "\\u001b[2J"}'; salt-run event.send note/b '{"n": 1}'`);
  const { stdout } = await watching.finished;
  expect(stdout).toMatch(/ {2}note\/a {2}from web1\n {4}data: .*\\u001b.*\n.* {2}note\/b\n {4}n: 1\n$/);
  expect(await fleet.ok("master events 'note/*' --since 2999-01-01 --no-follow")).toBe("");
  expect(await fleet.sh("master events --since soon")).toMatchObject({ status: 2 });
});
