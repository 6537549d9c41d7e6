import { describe, expect, test } from "vitest";
import { needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";
import { sharedShop } from "../support/shop.ts";

const resultIn = (stdout) => Object.values(JSON.parse(stdout).data.boss)[0];

// The tests of each group share one fleet, and each goes on from the one before.
describe.runIf(needsProgram("haproxy"))("a rollout over ten nodes", () => {
  const shop = sharedShop(10);
  const ship = (pillar) =>
    shop.underLoad(() => shop.fleet.sh(`master orch upgrade pillar='${pillar}' --out=json`), {
      wait: 2000,
      clients: 30,
    });

  test("loses none of the requests, each of which lasts 2 s", async () => {
    const run = await ship('{version: "2.0", batch: 3, patience: 60}');
    expect(run, run.stdout + run.stderr).toMatchObject({ status: 0, lost: 0 });
    expect(run.sent).toBeGreaterThan(30);
    expect([shop.releases(), await shop.statuses()]).toEqual([Array(10).fill("2.0"), Array(10).fill("UP")]);
  });

  test("rolls a bad canary back, and never touches the other nine", async () => {
    const others = shop.pids().slice(1);
    const run = await ship('{version: 3-broken, batch: 3, patience: 1, slack_channel: "#ops"}');
    expect(run, run.stdout + run.stderr).toMatchObject({ status: 1, lost: 0 });
    const { nodes, comment } = resultIn(run.stdout);
    expect(Object.values(nodes)).toEqual(["rolled back", ...Array(9).fill("untouched")]);
    expect(comment).toMatch(/web0: check \(job \d{20}\).*The status is 500/);
    expect([shop.releases(), await shop.statuses()]).toEqual([Array(10).fill("2.0"), Array(10).fill("UP")]);
    expect(shop.pids().slice(1)).toEqual(others);
    expect(shop.slack.messages).toEqual([
      { channel: "#ops", text: expect.stringContaining("Rolled back, and in service: web0") },
    ]);
  });
});

describe.runIf(needsProgram("haproxy"))("a rollout", () => {
  const shop = sharedShop(3);
  const { fleet } = shop;

  function command(version, more = {}) {
    const args = { tgt: "web*", balancer: { tgt: "lb", backend: "shop" }, sls: "app", pillar: { version }, ...more };
    fleet.configure("salt/trial.sls", {
      roll: { "salt.rollout": Object.entries(args).map((pair) => Object.fromEntries([pair])) },
    });
    return "master orch trial --out=json";
  }
  const roll = async (version, more) => resultIn((await fleet.sh(command(version, more))).stdout);
  const runId = async () =>
    (await fleet.ok("master runs list"))
      .match(/\d{20}/g)
      .sort()
      .at(-1);

  /** A check that waits for the file out/go, after making out/checking. */
  function gate() {
    const arg = [
      "touch @ROOT@/out/checking; until test -e @ROOT@/out/go; do sleep 0.05; done; echo $$ >>@ROOT@/out/checks",
    ];
    const reached = () => until("the check", async () => (await fleet.sh("test -e out/checking")).status === 0);
    return fleet
      .ok("rm -f out/*")
      .then(() => ({ check: { function: "cmd.run", arg }, reached, open: () => fleet.write("out/go", "") }));
  }

  test("changes nothing in a dry run, or when nothing would change", async () => {
    const pids = shop.pids();
    expect(resultIn((await fleet.sh(`${command("2")} --test`)).stdout)).toMatchObject({ result: null });
    expect(await roll("1.0")).toMatchObject({ result: true, changes: {}, nodes: { web0: "current", web2: "current" } });
    expect(shop.pids()).toEqual(pids);
  });

  test("is planned node by node, but for one that an operator disabled", async () => {
    const pids = shop.pids();
    await fleet.ok("salt lb haproxy.disable_server web1 shop");
    const { stdout, status } = await fleet.sh(command("2").replace("orch trial --out=json", "plan trial"));
    await fleet.ok("salt lb haproxy.enable_server web1 shop && salt lb haproxy.wait_state shop web1");
    expect(stdout).toMatch(/web0:.*-1\.0\s+\+2\n.*web2:.*web1: Disabled in the balancer.*act on 2 minions/s);
    expect([status, shop.pids(), shop.releases()]).toEqual([0, pids, ["1.0", "1.0", "1.0"]]);
  });

  test("names a slip in its arguments before it touches anything", async () => {
    expect((await roll("2", { rollback: { slss: "app" } })).comment).toContain("rollback: there is no argument 'slss'");
    expect((await roll("2", { balancer: { tgt: "lb", backend: "shopp" } })).comment).toContain("Did you mean 'shop'?");
    expect(shop.releases()).toEqual(["1.0", "1.0", "1.0"]);
  });

  test("counts a server that was out already against min_available, and leaves it alone", async () => {
    await fleet.ok("salt lb haproxy.disable_server web1 shop");
    const refused = await roll("2", { min_available: 2, up_timeout: 0 });
    expect(refused).toMatchObject({ result: false, comment: expect.stringContaining("2 of 3 servers are up on lb") });
    expect(shop.releases()).toEqual(["1.0", "1.0", "1.0"]);
    expect(await roll("2", { batch: 3 })).toMatchObject({
      result: true,
      nodes: { web0: "upgraded", web1: "disabled", web2: "upgraded" },
    });
    expect([shop.releases(), await shop.statuses()]).toEqual([
      ["2", "1.0", "2"],
      ["UP", "MAINT", "UP"],
    ]);
    await fleet.ok("salt lb haproxy.enable_server web1 shop && salt lb haproxy.wait_state shop web1");
  });

  test("leaves failed nodes out until its budget is spent, and takes them up again when resumed", async () => {
    const check = { function: "file.file_exists", arg: ["@ROOT@/out/healthy"], wait_for: 0 };
    const failed = await roll("3", { check, canary: 0, max_failures: 1, min_available: 0 });
    expect(failed).toMatchObject({ result: false, nodes: { web0: "left out", web1: "left out", web2: "untouched" } });
    expect(await shop.statuses()).toEqual(["MAINT", "MAINT", "UP"]);
    fleet.write("out/healthy", "");
    await fleet.ok(`master runs resume ${await runId()}`);
    expect([shop.releases(), await shop.statuses()]).toEqual([
      ["3", "3", "3"],
      ["UP", "UP", "UP"],
    ]);
  });

  test("sees its node through when cancelled, and starts no other", async () => {
    const { check, reached, open } = await gate();
    const run = fleet.begin(command("4", { check }));
    await reached();
    const cancel = fleet.begin(`master runs cancel ${await runId()}`);
    await until("the cancel", async () => /cancelling/i.test(await fleet.ok("master runs list")));
    open();
    await cancel.finished;
    expect((await run.finished).status).toBe(1);
    expect([shop.releases(), await shop.statuses()]).toEqual([
      ["4", "3", "3"],
      ["UP", "UP", "UP"],
    ]);
  });

  test("applies all of a node's states though the cancel came in the first", async () => {
    const { check, reached, open } = await gate();
    fleet.configure("salt/two.sls", {
      first: { "cmd.run": [{ name: check.arg[0] }] },
      "touch @ROOT@/out/second": "cmd.run",
    });
    const run = fleet.begin(command("4", { sls: "two" }));
    await reached();
    await fleet.ok(`master runs cancel ${await runId()}`);
    await fleet.ok("salt web0 test.ping");
    open();
    expect(resultIn((await run.finished).stdout).nodes).toEqual({
      web0: "upgraded",
      web1: "untouched",
      web2: "untouched",
    });
    await fleet.ok("test -e out/second");
  });

  test("kills the job and leaves its node out when cancelled by force, until it is resumed", async () => {
    const { reached, open, check } = await gate();
    const arg = [`echo $$ >@ROOT@/out/pid; ${check.arg[0]}`];
    const run = fleet.begin(command("4.1", { check: { ...check, arg }, rollback: "app.rollback" }));
    await reached();
    await fleet.ok(`master runs cancel --force ${await runId()}`);
    expect((await run.finished).status).toBe(1);
    await until("the check to end", () => !fleet.processes().includes(Number(fleet.read("out/pid"))));
    expect([shop.releases(), await shop.statuses()]).toEqual([
      ["4.1", "3", "3"],
      ["MAINT", "UP", "UP"],
    ]);
    open();
    await fleet.ok(`master runs resume ${await runId()}`);
    expect([shop.releases(), await shop.statuses()]).toEqual([Array(3).fill("4.1"), Array(3).fill("UP")]);
  });

  test("goes on after its master is killed, with each node done once", async () => {
    const { check, reached, open } = await gate();
    const run = await shop.underLoad(async () => {
      const { finished } = fleet.begin(command("5", { check }));
      await reached();
      await fleet.kill("master");
      open();
      await fleet.start("master");
      return finished;
    });
    expect(run, run.stdout + run.stderr).toMatchObject({ status: 0, lost: 0 });
    expect(fleet.read("out/checks").trim().split("\n")).toHaveLength(3);
    expect([shop.releases(), await shop.statuses()]).toEqual([
      ["5", "5", "5"],
      ["UP", "UP", "UP"],
    ]);
  });

  test("leaves out, and does not roll back, a node whose outcome is unknown", async () => {
    // The command's parent is the worker that runs the states.
    fleet.write("salt/crash.sls", "kill -9 $PPID: cmd.run\n");
    const { nodes, comment } = await roll("6", { sls: "crash", rollback: "app.rollback" });
    expect(nodes).toEqual({ web0: "left out", web1: "untouched", web2: "untouched" });
    expect(comment).toMatch(/LEFT OUT.*web0: its outcome is unknown.*lost/);
    expect([shop.releases(), await shop.statuses()]).toEqual([
      ["5", "5", "5"],
      ["MAINT", "UP", "UP"],
    ]);
  });
});
