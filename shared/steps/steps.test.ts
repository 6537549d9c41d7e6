import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { type Answer, MemoryMaster, type StepResult } from "../../test/support/memory-fleet.ts";
import { invoke } from "../functions/call.ts";
import { toPlain } from "../values/value.ts";

type Steps = Record<string, [string, Record<string, unknown>]>;

const sls = (steps: Steps): string =>
  Object.entries(steps)
    .map(([id, [name, args]]) => {
      const list = Object.entries(args).map(([key, value]) => ({ [key]: value }));
      return `${id}: {${name}: ${JSON.stringify(list)}}\n`;
    })
    .join("");

const master = (steps: Steps, more: Record<string, Steps> = {}): MemoryMaster =>
  new MemoryMaster(
    Object.fromEntries(Object.entries({ plan: steps, ...more }).map(([name, one]) => [`${name}.sls`, sls(one)])),
  );

const fn = (name: string, args: Record<string, unknown> = {}): Steps[string] => [
  "salt.function",
  { name, tgt: "*", ...args },
];

const stateRun = (result: boolean | null, changes = {}): Answer => ({
  value: { "file_|-conf_|-/etc/app_|-managed": { result, changes, comment: "disk full", __run_num__: 0 } },
  retcode: result === false ? 2 : 0,
});

const SILENT: Answer = { status: "unreachable", value: "It is away.", retcode: 1 };

const resultsOf = (all: Record<string, StepResult>): Record<string, boolean | null> =>
  Object.fromEntries(Object.entries(all).map(([id, { result }]) => [id, result]));

describe("salt.function", () => {
  it("passes arguments and returners on", async () => {
    const args = {
      arg: ["ls -l", "cwd=/tmp", 2],
      kwarg: { shell: "sh" },
      ret: "a,b",
      ret_kwargs: { x: 1 },
      timeout: 7,
    };
    const site = master({ step: fn("cmd.run", { tgt: "web1", ...args }) });
    expect((await site.run()).step).toMatchObject({ result: true, changes: { ret: { web1: true } } });
    const [sent] = site.fleet.sent;
    expect(sent?.call.args).toEqual(["ls -l", 2]);
    expect(toPlain(sent?.call.kwargs ?? null)).toEqual({ cwd: "/tmp", shell: "sh" });
    expect(sent?.options).toMatchObject({
      timeoutSeconds: 7,
      returners: { names: ["a", "b"], kwargs: new Map([["x", 1]]) },
    });
  });

  it("fails on silence unless it is excused, and names the minion, the job and the cause", async () => {
    const site = master({
      strict: fn("a.b"),
      unexpected: fn("a.b", { expect_minions: false }),
      named: fn("a.b", { fail_minions: "web2" }),
      counted: fn("a.b", { allow_fail: 1 }),
      lost: fn("a.lost", { expect_minions: false }),
      nobody: fn("a.b", { tgt: "db*" }),
      ssh: fn("a.b", { ssh: true, roster: "scan" }),
    });
    site.fleet.answer = (minion, call) =>
      minion !== "web2" ? { value: true } : call.function === "a.lost" ? { ...SILENT, status: "lost" } : SILENT;
    const results = await site.run();
    expect(resultsOf(results)).toEqual({
      strict: false,
      unexpected: true,
      named: true,
      counted: true,
      lost: false,
      nobody: false,
      ssh: false,
    });
    expect(results.strict?.comment).toContain("Failed on web2 (job 1001): unreachable. It is away.");
    expect(results.strict?.changes).toEqual({ ret: { web1: true, web2: false, web3: true } });
    expect(results.unexpected?.changes).toEqual({ ret: { web1: true, web3: true } });
    expect(results.ssh?.comment).toContain("'roster' must be one of flat");
  });

  it("gives the same result in batches, and keeps to their size", async () => {
    const site = master({ whole: fn("a.whole"), paced: fn("a.paced", { batch: "67%" }) });
    const busy = { now: 0, most: 0 };
    site.fleet.answer = async (minion, call) => {
      if (call.function === "a.paced") busy.most = Math.max(busy.most, ++busy.now);
      await nextTurn();
      if (call.function === "a.paced") busy.now--;
      return { value: minion, retcode: minion === "web1" ? 3 : 0 };
    };
    const { whole, paced } = await site.run();
    expect(paced).toMatchObject({ result: false, changes: whole?.changes });
    expect(busy.most).toBe(2);
  });

  it("with failhard, starts no minion after the failure that is one too many, and lists the rest", async () => {
    const site = master({ step: fn("a.b", { batch: 1, failhard: true, fail_minions: ["web1"] }) });
    site.fleet.answer = () => ({ value: false });
    expect((await site.run()).step?.comment).toContain("Not started, because of failhard: web3");
    expect(site.fleet.log).toEqual(["web1 a.b", "web2 a.b"]);
  });

  it("takes its subset from the connected minions", async () => {
    const site = master({ step: fn("a.b", { subset: 2 }) });
    site.fleet.presences.set("web2", { connected: false });
    await site.run();
    expect(site.fleet.log).toEqual(["web1 a.b", "web3 a.b"]);
  });

  it("starts no further minion once the run is cancelled", async () => {
    const site = master({ step: fn("a.b", { batch: 1 }), later: fn("a.later") });
    site.fleet.answer = () => {
      site.job.stop();
      return { value: true };
    };
    expect((await site.run()).step).toMatchObject({
      result: false,
      comment: expect.stringContaining("cancelled: web2, web3"),
    });
    site.fleet.answer = () => ({ value: true });
    expect(resultsOf(await site.resume())).toEqual({ step: true, later: true });
    expect(site.fleet.log.filter((line) => line.endsWith("a.b"))).toEqual(["web1 a.b", "web2 a.b", "web3 a.b"]);
  });
});

describe("salt.state", () => {
  const upgrade: Steps = {
    drain: fn("lb.drain", { tgt: "web3", prereq: [{ salt: "upgrade" }] }),
    upgrade: ["salt.state", { tgt: "web1", sls: ["app", "conf"] }],
  };

  it.each([
    ["a change", stateRun(null, { diff: "x" }), true],
    ["no change", stateRun(true), false],
    ["a failure", stateRun(false, { diff: "x" }), false],
    ["a render error", { value: ["No such SLS"], retcode: 1 }, false],
    ["silence", SILENT, false],
  ])("drains for a prereq that predicts %s: %j, %s", async (_what, prediction, drains) => {
    const site = master(upgrade);
    site.fleet.answer = (_minion, call) => (call.kwargs.get("test") ? prediction : stateRun(true));
    await site.run();
    expect(site.fleet.log[0]).toBe("web1 state.sls app,conf");
    expect(site.fleet.log.includes("web3 lb.drain")).toBe(drains);
  });

  it("names the state that failed, and reports only the minions that changed or failed", async () => {
    const site = master({ step: ["salt.state", { tgt: "*", highstate: true }] });
    site.fleet.answer = (minion) => stateRun(minion !== "web2", minion === "web1" ? { diff: "x" } : {});
    const { step } = await site.run();
    expect(step?.comment).toContain("Failed on web2 (job 1001): 'conf' (file.managed) failed: disk full");
    expect(Object.keys(step?.changes.ret ?? {})).toEqual(["web1", "web2"]);
  });

  it("asks only for dry runs in a dry run, whatever the step says", async () => {
    const site = master({ step: ["salt.state", { tgt: "web1", sls: "app", test: false }], other: fn("a.b") });
    site.fleet.answer = () => stateRun(null, { diff: "x" });
    expect(resultsOf(await site.run({ test: true, lock: "web" }))).toEqual({ step: null, other: null });
    expect(site.fleet.sent.map(({ call }) => call.kwargs.get("test"))).toEqual([true]);
    expect(site.keeper.locks).toEqual([]);
  });

  it("is refused on a minion that has a master", async () => {
    const context = testContext({ files: { "plan.sls": sls({ step: fn("test.ping") }) } });
    const { value, retcode } = await invoke({ ...context, upstream: { ask: async () => null } }, "state.orchestrate", [
      "plan",
    ]);
    expect([retcode, JSON.stringify(toPlain(value))]).toEqual([1, expect.stringContaining("need a master")]);
  });
});

describe("the master's steps", () => {
  const nested = (mods: string, more = {}): Steps[string] => [
    "salt.runner",
    { name: "state.orchestrate", mods, ...more },
  ];

  it("retries a nested orchestration from its start, under its lock", async () => {
    const retry = { attempts: 2, interval: 0 };
    const site = master(
      { outer: nested("inner", { retry, lock: "db" }) },
      { inner: { a: fn("a.a", { tgt: "web1" }), b: fn("b.b", { tgt: "web1" }) } },
    );
    site.fleet.answer = () => ({ value: site.fleet.sent.length !== 2 });
    expect((await site.run()).outer?.result).toBe(true);
    expect(site.fleet.log).toEqual(["web1 a.a", "web1 b.b", "web1 a.a", "web1 b.b"]);
    expect(site.keeper.locks).toEqual(["+db", "-db", "+db", "-db"]);
  });

  it("runs runners side by side, and says which failed", async () => {
    const runners = { good: [{ name: "x.good" }], "x.bad": null };
    const site = master({ step: ["salt.parallel_runners", { runners }] });
    site.fleet.onMaster = (call) => ({ value: call.function === "x.bad" ? { Error: "no" } : 1 });
    expect((await site.run()).step).toMatchObject({
      result: false,
      changes: { ret: { good: 1, "x.bad": { Error: "no" } } },
      comment: expect.stringContaining("'x.bad' failed"),
    });
  });

  it("merges the changes of orchestrations that ran side by side", async () => {
    const runner = (mods: string) => [{ name: "state.orch" }, { kwarg: { mods } }];
    const site = master(
      { step: ["salt.parallel_runners", { runners: { one: runner("ping"), two: runner("calm") } }] },
      { ping: { a: fn("a.b", { tgt: "web1" }) }, calm: { b: ["test.nop", {}] } },
    );
    expect((await site.run()).step?.changes).toEqual({
      one: { node1: { "salt_|-a_|-a.b_|-function": { ret: { web1: true } } } },
    });
  });

  it("hands a step the output of an earlier one", async () => {
    const site = master({
      make: fn("token.make", { tgt: "web1" }),
      "all of them": fn("token.make"),
      use: fn("token.use", {
        tgt: "web2",
        arg: ["__slot__:step:output(make).token ~ !", "__slot__:step:output('all of them', web3).token"],
      }),
      unclear: fn("token.use", { arg: ["__slot__:step:output(all of them)"] }),
      early: fn("token.use", { arg: ["__slot__:step:result(last).result"] }),
      last: ["test.nop", {}],
    });
    site.fleet.answer = (minion) => ({ value: { token: `of-${minion}` } });
    const { unclear, early } = await site.run();
    expect(site.fleet.log.filter((line) => line.includes("use"))).toEqual(["web2 token.use of-web1! of-web3"]);
    expect(unclear?.comment).toContain("has output from web1, web2, web3");
    expect(early?.comment).toContain("has not run yet");
  });
});

describe("waits", () => {
  const wait = (id_list: string[]): Steps[string] => ["salt.wait_for_event", { name: "up/*", id_list, timeout: 0 }];

  it("uses each event once, unless the wait that saw it failed", async () => {
    const site = master({
      partly: wait(["web1", "web9"]),
      first: wait(["web1", "web2"]),
      second: wait(["web1"]),
      third: wait(["web1"]),
    });
    site.fleet.fire("up/a", { id: "web1" });
    site.fleet.fire("down/a", { id: "web1" });
    site.fleet.fire("up/b", { data: { id: ["web2", "web1"] } });
    const results = await site.run();
    expect(resultsOf(results)).toEqual({ partly: false, first: true, second: true, third: false });
    expect(results.partly).toMatchObject({
      changes: { minions_seen: ["web1"] },
      comment: expect.stringContaining("from: web9"),
    });
  });

  it("counts a new boot once, and a restart not as a boot", async () => {
    const step = (name: string, tgt: string): Steps[string] => [`salt.wait_for_${name}`, { tgt, timeout: 0 }];
    const site = master({
      a: step("reboot", "web1"),
      b: step("reboot", "web1"),
      c: step("reboot", "web2"),
      d: step("restart", "web2"),
    });
    site.fleet.presences.set("web1", { connected: true, boot: { id: "x", fresh: true } });
    site.fleet.presences.set("web2", {
      connected: true,
      boot: { id: "y", fresh: false },
      process: { id: "p", fresh: true },
    });
    expect(resultsOf(await site.run())).toEqual({ a: true, b: false, c: false, d: true });
  });
});

describe("the journal", () => {
  const viaModule: Steps[string] = [
    "module.run",
    { "saltutil.runner": [{ name: "state.orchestrate" }, { mods: "inner" }] },
  ];

  it("starts each job once, wherever the master is cut off", async () => {
    const site = master(
      {
        drain: fn("lb.drain", { tgt: "web3", prereq: [{ salt: "apply" }] }),
        apply: ["salt.state", { tgt: "*", sls: "app", batch: 2 }],
        beside: fn("a.beside", { parallel: true }),
        nested: ["salt.runner", { name: "state.orch", mods: "inner" }],
        viaModule,
      },
      { inner: { one: fn("a.inner", { tgt: "web1" }) } },
    );
    site.fleet.answer = (_minion, call) => stateRun(call.kwargs.get("test") ? null : true, { diff: "x" });
    const whole = resultsOf(await site.run());
    expect(Object.values(whole)).not.toContain(false);
    const [sent, jobs, expected] = [[...site.fleet.sent], new Map(site.fleet.jobs), site.fleet.log.sort()];
    for (const entries of [...site.keeper.history]) {
      // A job is sent only after its id is stored.
      const stored = Buffer.concat([...entries.values()].flatMap(({ outcome }) => outcome ?? [])).toString("latin1");
      const wasSent = (jid = ""): boolean => stored.includes(`\xa4${jid}`);
      site.fleet.sent.splice(0, Number.POSITIVE_INFINITY, ...sent.filter(({ options }) => wasSent(options.jid)));
      site.fleet.jobs.clear();
      for (const [jid, job] of jobs) if (wasSent(jid)) site.fleet.jobs.set(jid, job);
      site.keeper.entries = new Map(entries);
      expect(resultsOf(await site.run())).toEqual(whole);
      expect(site.fleet.log.sort()).toEqual(expected);
    }
  });

  it("reports a runner that was cut off as lost, and repeats it only on resume", async () => {
    const site = master({ step: ["salt.runner", { name: "cloud.create" }] });
    const cutOff: (typeof site.keeper.entries)[] = [];
    site.fleet.onMaster = () => ({ value: cutOff.push(new Map(site.keeper.entries)) });
    await site.run();
    site.keeper.entries = cutOff[0] ?? new Map();
    expect((await site.run()).step).toMatchObject({ result: false, comment: expect.stringContaining("Lost") });
    expect(cutOff).toHaveLength(1);
    expect((await site.resume()).step).toMatchObject({ result: true, changes: { return: 2 } });
  });

  it.each([
    ["an onfail step", { onfail: [{ salt: "deploy" }] }, []],
    ["a step that follows it", { require: [{ salt: "drain" }] }, ["web3 lb.undo"]],
  ])("drains again on resume, as %s may have undone that", async (_what, requisite, after) => {
    const site = master({
      migrate: fn("db.migrate", { tgt: "web2" }),
      mute: fn("alerts.mute", { tgt: "web2", prereq: [{ salt: "drain" }] }),
      drain: fn("lb.drain", { tgt: "web3", prereq: [{ salt: "deploy" }] }),
      deploy: ["salt.state", { tgt: "web1", sls: "app" }],
      undo: fn("lb.undo", { tgt: "web3", ...requisite }),
    });
    const deploys = (result: boolean) => (_minion, call) =>
      call.function === "state.sls" ? stateRun(call.kwargs.get("test") ? null : result, { diff: "x" }) : { value: 1 };
    site.fleet.answer = deploys(false);
    await site.run();
    expect(site.fleet.sent.splice(0).at(-1)?.call.function).toBe("lb.undo");
    site.fleet.answer = deploys(true);
    await site.resume();
    const [dryRun, deploy] = ["web1 state.sls app", "web1 state.sls app"];
    expect(site.fleet.log).toEqual([dryRun, "web2 alerts.mute", "web3 lb.drain", deploy, ...after]);
  });

  it("does not drain again for a deploy that is done", async () => {
    const site = master({
      drain: fn("lb.drain", { tgt: "web3", prereq: [{ salt: "deploy" }] }),
      deploy: fn("app.deploy", { tgt: "web1" }),
      check: fn("app.check", { tgt: "web1" }),
    });
    site.fleet.answer = (_minion, call) => ({ value: call.function !== "app.check" });
    await site.run();
    await site.resume();
    expect(site.fleet.log).toEqual(["web3 lb.drain", "web1 app.deploy", "web1 app.check", "web1 app.check"]);
  });

  it("counts what a failed try changed when the resumed one has nothing left to do", async () => {
    const site = master({
      deploy: ["salt.state", { tgt: "web1", sls: "app" }],
      restart: fn("app.restart", { tgt: "web1", onchanges: [{ salt: "deploy" }] }),
    });
    site.fleet.answer = () => stateRun(false, { diff: "x" });
    await site.run();
    site.fleet.answer = () => stateRun(true);
    await site.resume();
    expect(site.fleet.log.at(-1)).toBe("web1 app.restart");
  });

  it("resumes a job that a cancel cut short, though the step allows failures", async () => {
    const site = master({ step: fn("a.b", { tgt: "web1", allow_fail: 1 }) });
    site.fleet.answer = () => {
      site.job.end();
      return { value: "Ended.", retcode: 1 };
    };
    expect(resultsOf(await site.run())).toEqual({ step: false });
    site.fleet.answer = () => ({ value: true });
    expect((await site.resume()).step?.changes).toEqual({ ret: { web1: true } });
  });

  it("does not take the restart that came with a reboot for a later one", async () => {
    const wait = { tgt: "web1", timeout: 0 };
    const site = master({ boot: ["salt.wait_for_reboot", wait], start: ["salt.wait_for_restart", wait] });
    const life = { id: "new", fresh: true };
    site.fleet.presences.set("web1", { connected: true, boot: life, process: life });
    expect(resultsOf(await site.run())).toEqual({ boot: true, start: false });
  });

  it("resumes at the failed step and minion, within nested runs too, and rescues each failure", async () => {
    const site = master(
      {
        nested: ["salt.runner", { name: "state.orch", mods: "inner" }],
        rescue: fn("a.rescue", { tgt: "web1", onfail: [{ salt: "nested" }] }),
        after: fn("a.after", { tgt: "web1", require: [{ salt: "nested" }] }),
      },
      { inner: { before: fn("a.before", { tgt: "web1" }), flaky: fn("a.flaky") } },
    );
    let failures = 2;
    site.fleet.answer = (minion, call) => ({
      value: !(minion === "web2" && call.function === "a.flaky" && failures-- > 0),
    });
    expect((await site.run()).nested?.comment).toMatch(/'flaky'.*web2 \(job \d+\): it returned False/);
    site.fleet.sent.length = 0;
    expect(resultsOf(await site.resume())).toEqual({ nested: false, rescue: true, after: false });
    expect(resultsOf(await site.resume())).toEqual({ nested: true, rescue: true, after: true });
    expect(site.fleet.log).toEqual(["web2 a.flaky", "web1 a.rescue", "web2 a.flaky", "web1 a.after"]);
  });
});
