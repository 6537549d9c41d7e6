import { Validator } from "@seriousme/openapi-schema-validator";
import { describe, expect, test } from "vitest";
import { ROUTES } from "../../master/api/v1/shapes/routes.ts";
import { passwordOf, sharedApi } from "../support/api.ts";
import { until } from "../support/scratch.ts";
import { V1Client } from "../support/v1.ts";

const DEPLOY = `
configure:
  salt.state:
    - tgt: '*'
    - sls: conf
    - pillar: {release: {{ pillar['release'] | json }}, api_token: {{ pillar.get('api_token', '') | json }}}
hold:
  salt.function:
    - name: cmd.run
    - tgt: web1
    - arg: ['until test -e @ROOT@/out/go; do sleep 0.05; done']
    - require: [configure]
inner:
  salt.runner:
    - name: state.orchestrate
    - mods: orch.verify
    - onchanges: [hold]
alarm:
  test.nop:
    - onfail: [configure]
`;

const VERIFY = `
look:
  salt.function: [name: pillar.items, tgt: db1]
ask:
  salt.runner: [name: pillar.show_pillar, minion: db1]
verify:
  salt.function: [name: cmd.run, tgt: '*', arg: ['test -e @ROOT@/out/well'], require: [look]]
`;

const CONF = `
@ROOT@/out/{{ grains.id }}.conf:
  file.managed:
    - contents: |
        release {{ pillar.get('release', 'none') }}
        login {{ pillar.db.password }}
{% if pillar.get('api_token') %}
announce:
  test.configurable_test_state: [comment: 'Sent {{ pillar.api_token }}', changes: false]
{% endif %}
`;

const api = sharedApi({
  minions: { web1: { role: "web", note: "<b>bold</b>", api_key: "grain-secret" }, db1: { role: "db" } },
  masterOptions: { reactor: [{ "shop/alert": ["salt://react.sls"] }] },
  files: {
    "salt/top.sls": "base: {'*': [conf], db1: [broken]}",
    "salt/broken.sls": "broken: test.fail_without_changes",
    "salt/conf.sls": CONF,
    "salt/deploy.sls": DEPLOY,
    "salt/orch/verify.sls": VERIFY,
    "salt/orch/quick.sls": "quick {{ pillar.get('n', 0) }}: test.nop",
    "salt/orch/slip.sls": "a: {{ nothing.here }}",
    "salt/react.sls": "ping:\n  local.test.arg: [tgt: web1, kwarg: {password: '{{ data.data.password }}'}]",
    "pillar/top.sls": "base: {'*': [site]}",
    "pillar/site.sls": "db: {password: pillar-secret}\nplain: pillar-plain",
  },
});
const admin = new V1Client(
  () => api.url,
  () => api.token(),
);
const nobody = new V1Client(() => api.url);

const SECRETS = /pillar-secret|pillar-plain|override-secret|grain-secret|event-secret|argument-secret/;
const statuses = ({ steps }) => Object.fromEntries(steps.map(({ id, status }) => [id, status]));
const named = ({ steps }, name) => steps.find(({ id }) => id === name);

test("the description is valid OpenAPI 3.1, and has every route", async () => {
  const description = await api.ask("/api/v1/openapi.json", { as: undefined });
  const validator = new Validator();
  expect(await validator.validate(structuredClone(description))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  const { paths } = validator.resolveRefs();
  for (const [name, { method, path }] of Object.entries(ROUTES)) {
    expect(paths[path][method.toLowerCase()].operationId).toBe(name);
  }
  expect(paths["/runs"].post.requestBody.content["application/json"].schema.required).toEqual(["sls"]);
});

test("all but signing in needs a session, and with the cookie a change needs the CSRF token", async () => {
  for (const [name, route] of Object.entries(ROUTES)) {
    if (!route.open) expect(await nobody.refusal(name, { id: "x" })).toMatch(/^401/);
  }
  expect(await nobody.ask("getSession")).toEqual({ kinds: ["file"] });
  const body = { username: "admin", password: passwordOf("admin"), kind: "file" };
  const response = await nobody.send("signIn", { body });
  const { csrf, user } = await response.json();
  const Cookie = response.headers.get("Set-Cookie").split(";")[0];
  expect(Object.values(user.may)).not.toContain(false);
  expect(await nobody.ask("getSession", { headers: { Cookie } })).toMatchObject({ user: { name: "admin" }, csrf });
  expect(await nobody.refusal("signOut", { headers: { Cookie } })).toMatch(/^403 .*X-CSRF-Token/);
  expect(await nobody.refusal("signOut", { headers: { Cookie, "X-CSRF-Token": "0".repeat(csrf.length) } })).toMatch(
    /^403/,
  );
  await nobody.ask("signOut", { headers: { Cookie, "X-CSRF-Token": csrf } });
  expect(await nobody.refusal("listRuns", { headers: { Cookie } })).toMatch(/^401/);
  expect(await nobody.refusal("signInByLink", { body: { code: "guess" } })).toMatch(/^401/);
});

test.each([
  ["startRun", { body: {} }, /^400 .*'sls' is missing/],
  ["startRun", { body: { sls: "a", pilar: {} } }, /^400 .*no 'pilar'. Did you mean 'pillar'/],
  ["startRun", { body: { sls: "a", pillar: [1] } }, /^400 .*'pillar' must be/],
  ["startRun", { body: { sls: "a", test: "yes" } }, /^400 .*'test' must be of the type boolean/],
  ["startRun", { body: [] }, /^400 .*must be a JSON object/],
  ["startRun", { body: '{"pillar": hunter2}' }, /^400 The body is not valid JSON[^h]*$/],
  ["startRun", { body: "sls=a", headers: { "Content-Type": "text/plain" } }, /^415/],
  ["listRuns", { query: { limit: 0 } }, /^400 .*'limit' must be >=1/],
  ["listRuns", { query: { limit: 1.5 } }, /^400 .*'limit' must be a whole number/],
  ["listRuns", { query: { status: "done" } }, /^400 .*"running"/],
  ["listMinions", { query: { target: "web* and" } }, /^400/],
  ["listEvents", { query: { cursor: "x" } }, /^400 'cursor'/],
  ["followEvents", { headers: { "Last-Event-ID": "x" } }, /^400/],
  ["listOrchestrations", { query: { saltenv: "dev" } }, /^404/],
  ...["getRun", "followRun", "cancelRun", "resumeRun", "getJob", "getMinion", "getReaction"].map((name) => [
    name,
    { id: "1" },
    /^404/,
  ]),
])("%s explains %j", async (name, sending, message) => {
  expect(await admin.refusal(name, sending)).toMatch(message);
});

// Each of these goes on from the one before.
describe("a run", () => {
  const pillar = { release: "r2", api_token: "override-secret" };
  let id: string;
  let midway: string;

  test("is chosen from the tree, and planned", async () => {
    const { items } = await admin.ask("listOrchestrations");
    expect(items.map(({ sls }) => sls)).toEqual(["deploy", "orch.quick", "orch.slip", "orch.verify"]);
    const plan = await admin.ask("plan", { body: { sls: "deploy", pillar } });
    expect(plan.steps.map(({ id, depth, action }) => `${depth} ${id}: ${action}`)).toEqual([
      ...["0 configure: change", "0 hold: unknown", "0 inner: unknown"],
      ...["1 look: unknown", "1 ask: unknown", "1 verify: unknown", "0 alarm: standby"],
    ]);
    expect(plan.steps[0].groups.map(({ minions }) => minions)).toEqual([["db1"], ["web1"]]);
    expect(JSON.stringify(plan)).not.toMatch(SECRETS);
    expect(await admin.ask("plan", { body: { sls: "orch.slip" } })).toMatchObject({
      fails: true,
      errors: [expect.stringContaining("line 1")],
    });
  });

  test("shows its whole graph while it runs, and who is at work", async () => {
    await api.ok("salt '*' state.apply conf");
    id = (await admin.ask("startRun", { body: { sls: "deploy", pillar } })).run.id;
    for await (const update of admin.follow("followRun", { id })) {
      midway = update.id;
      if (named(update, "hold")?.counts?.running) break;
    }
    const view = await admin.ask("getRun", { id });
    expect(statuses(view)).toEqual({ configure: "changed", hold: "running", inner: "waiting", alarm: "waiting" });
    expect(view.call.kwargs.pillar).toEqual({ release: "********", api_token: "********" });
    const [configure, hold] = view.steps;
    expect(hold).toMatchObject({ file: expect.stringContaining("deploy.sls"), line: 8 });
    expect(hold.needs).toEqual([{ step: configure.key, requisite: "require" }]);
    expect(hold.started).toBeGreaterThanOrEqual(configure.ended);
    const atWork = await until(
      "the job",
      async () => (await admin.ask("getStep", { id, query: { key: hold.key } })).results[0],
    );
    expect(atWork).toMatchObject({ minion: "web1", function: "cmd.run", status: "running" });
    const { results } = await admin.ask("getStep", { id, query: { key: configure.key, minion: "web*" } });
    expect(results).toMatchObject([
      { status: "succeeded", states: [{ function: "file.managed", status: "changed" }, { comment: "Sent ********" }] },
    ]);
    expect(results[0].states[0].diff).toContain("+release r2\n login ********");
    expect(await admin.refusal("resumeRun", { id })).toMatch(/^409/);
  });

  test("is followed on from the last event, across a restart of the master", async () => {
    await api.kill("master");
    await api.start("master");
    api.write("out/go", "");
    const told = new Map();
    for await (const { steps } of admin.follow("followRun", { id, headers: { "Last-Event-ID": midway } })) {
      for (const step of steps) told.set(step.id, step);
    }
    const view = await admin.ask("getRun", { id });
    expect(view.run.status).toBe("failed");
    expect(statuses(view)).toEqual({
      ...{ configure: "changed", hold: "changed", inner: "failed", alarm: "skipped" },
      ...{ look: "changed", ask: "changed", verify: "failed" },
    });
    expect([...told.values()].sort((a, b) => a.order - b.order)).toEqual(view.steps.slice(1));
    expect(named(view, "verify").parent).toBe(named(view, "inner").key);
    const { results, total } = await admin.ask("getStep", { id, query: { key: named(view, "verify").key, limit: 1 } });
    expect([results, total]).toMatchObject([
      [{ status: "failed", cause: expect.stringContaining("exit status 1") }],
      2,
    ]);
  });

  test("is resumed, and then can be neither resumed nor cancelled", async () => {
    api.write("out/well", "");
    const before = await admin.ask("getRun", { id });
    await admin.ask("resumeRun", { id });
    const view = await admin.ended(id);
    expect(view.run.status).toBe("succeeded");
    expect(view.steps.map(({ key }) => key)).toEqual(before.steps.map(({ key }) => key));
    expect(named(view, "configure")).toEqual(named(before, "configure"));
    const { results } = await admin.ask("getStep", { id, query: { key: named(view, "verify").key } });
    expect(results.map(({ status }) => status)).toEqual(["succeeded", "succeeded"]);
    expect(await admin.refusal("resumeRun", { id })).toMatch(/^409/);
    expect(await admin.refusal("cancelRun", { id })).toMatch(/^409/);
  });

  test("is cancelled, and what had not started is blocked", async () => {
    await api.ok("rm out/go");
    const { run } = await admin.ask("startRun", { body: { sls: "deploy", pillar } });
    for await (const update of admin.follow("followRun", run)) if (named(update, "hold")?.counts?.running) break;
    expect(await admin.ask("cancelRun", { id: run.id, body: { force: true } })).toMatchObject({ cancel: "by force" });
    const view = await admin.ended(run.id);
    expect([view.run.status, statuses(view)]).toMatchObject(["cancelled", { hold: "failed", inner: "blocked" }]);
  });

  test("that does not render says why, and pillar numbers keep their form", async () => {
    expect(await admin.run({ sls: "orch.slip" })).toMatchObject({
      steps: [],
      errors: [expect.stringContaining("nothing")],
    });
    const view = await admin.run('{"sls": "orch.quick", "test": true, "pillar": {"n": 2.0}}');
    expect(view).toMatchObject({ run: { title: "orch.quick (dry run)" }, steps: [{ id: "quick 2.0" }] });
  });

  test("starts once for an idempotency key", async () => {
    const start = (pillar) => ({ body: { sls: "orch.quick", pillar }, headers: { "Idempotency-Key": "build-7" } });
    const tries = await Promise.all([1, 2, 3].map(() => admin.ask("startRun", start({ a: 1, b: 2 }))));
    tries.push(
      await admin.ask("startRun", { body: { sls: "orch.quick", pillar: { b: 2, a: 1 }, idempotencyKey: "build-7" } }),
    );
    expect(new Set(tries.map(({ run }) => run.id)).size).toBe(1);
    expect(tries.filter(({ repeated }) => !repeated)).toHaveLength(1);
    expect(await admin.refusal("startRun", start({ a: 2 }))).toMatch(/^422/);
    await admin.ended(tries[0].run.id);
  });

  test("is listed by pages", async () => {
    const runs = await admin.all("listRuns", { limit: 2 });
    expect(runs.map(({ status }) => status)).toEqual(["succeeded", "succeeded", "failed", "cancelled", "succeeded"]);
    expect(await admin.all("listRuns", { limit: 1, status: "cancelled" })).toEqual([runs[3]]);
  });
});

test("minions come with their last highstate, which no dry run or single SLS replaces", async () => {
  await api.sh("salt '*' state.apply; salt '*' state.apply test=True; salt '*' state.apply conf");
  const { items, counts } = await admin.ask("listMinions", { query: { grains: "role, none" } });
  expect(items).toMatchObject([
    {
      id: "db1",
      connected: true,
      grains: { role: "db" },
      highstate: { status: "failed", total: 2, changed: 1, failed: 1 },
    },
    { id: "web1", highstate: { status: "succeeded", total: 1, changed: 1, failed: 0 } },
  ]);
  expect(counts).toEqual({ all: 2, connected: 2, away: 0, failed: 1 });
  const ids = async (query) => (await admin.all("listMinions", { limit: 1, ...query })).map(({ id }) => id);
  expect([
    await ids({}),
    await ids({ target: "G@role:web" }),
    await ids({ show: "failed" }),
    await ids({ target: "x" }),
  ]).toEqual([["db1", "web1"], ["web1"], ["db1"], []]);
  const { minion, jobs, fingerprint } = await admin.ask("getMinion", { id: "db1" });
  expect(await api.ok("salt-key -f db1")).toContain(fingerprint);
  expect(minion.grains).toMatchObject({ role: "db", kernel: "Linux" });
  expect(jobs.slice(0, 3).map(({ status }) => status)).toEqual(["succeeded", "failed", "failed"]);
});

test("jobs are filtered and paged, and give failures first", async () => {
  const applied = await admin.all("listJobs", { limit: 1, function: "state.app*", minion: "db1" });
  expect(applied.map(({ counts }) => counts.failed)).toEqual([0, 1, 1, 0]);
  expect(
    (await admin.all("listJobs", { user: "admin", function: "runner.state.*" })).map(({ isRun }) => isRun),
  ).toEqual(Array(5).fill(true));
  const { results } = await admin.ask("getJob", { id: applied[2].jid });
  expect(results).toMatchObject([{ minion: "db1", cause: expect.stringContaining("'broken'") }, { minion: "web1" }]);
});

test("events are paged and followed, and a reaction shows its actions", async () => {
  const { latest } = await admin.ask("listEvents");
  await api.ok("salt web1 event.send shop/alert password=event-secret");
  for await (const event of admin.follow("followEvents", { query: { after: latest, tag: "shop/*" } })) {
    expect(event).toMatchObject({
      id: String(event.sequence),
      sender: "web1",
      data: { data: { password: "********" } },
    });
    break;
  }
  const reaction = await until(
    "the reaction",
    async () => (await admin.all("listReactions", { status: "succeeded" }))[0],
  );
  const { actions } = await admin.ask("getReaction", reaction);
  expect(actions).toMatchObject([{ call: { function: "test.arg" }, target: { expression: "web1" } }]);
  const sequences = (await admin.all("listEvents", { limit: 7 })).map(({ sequence }) => sequence);
  expect(sequences).toEqual(sequences.map((_, index) => sequences.length - index));
});

test("no route shows a secret", async () => {
  await api.ok("salt web1 pillar.items; salt web1 state.apply conf pillar='{api_token: argument-secret}'");
  const lists = ["listRuns", "listJobs", "listEvents", "listReactions"];
  const [runs, jobs, events, reactions] = await Promise.all(lists.map((name) => admin.all(name, { limit: 500 })));
  const said = [runs, jobs, reactions, await admin.ask("getMinion", { id: "web1" }), ...events];
  for (const { jid } of jobs) said.push(await admin.ask("getJob", { id: jid }));
  for (const reaction of reactions) said.push(await admin.ask("getReaction", reaction));
  for (const { id } of runs) {
    const view = await admin.ask("getRun", { id });
    said.push(view);
    for (const { key } of view.steps) said.push(await admin.ask("getStep", { id, query: { key } }));
  }
  expect(said.map((one) => JSON.stringify(one)).filter((text) => SECRETS.test(text))).toEqual([]);
});

test("a key is changed only by the fingerprint that was seen", async () => {
  await api.addMinion("web2", { accept: false });
  const { id, fingerprint } = await until(
    "the key",
    async () => (await admin.all("listKeys", { status: "pending" }))[0],
  );
  const statusOf = async () => (await admin.ask("listKeys", { query: { match: id } })).items[0]?.status;
  expect(await admin.refusal("acceptKey", { body: { id, fingerprint: "00" } })).toMatch(/^409/);
  expect(await statusOf()).toBe("pending");
  await api.stop("web2");
  for (const [name, status] of [
    ["rejectKey", "rejected"],
    ["acceptKey", "accepted"],
    ["deleteKey", undefined],
  ]) {
    await admin.ask(name, { body: { id, fingerprint } });
    expect(await statusOf()).toBe(status);
  }
  expect(await admin.refusal("deleteKey", { body: { id, fingerprint } })).toMatch(/^404/);
  expect((await admin.all("listKeys", { limit: 1 })).map(({ id }) => id)).toEqual(["db1", "web1"]);
});
