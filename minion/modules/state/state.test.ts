import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ownFolder } from "../../../shared/config/config.ts";
import { call } from "../../../shared/functions/call.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { toDict } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { converges } from "../../../test/support/converges.ts";
import { until } from "../../../test/support/scratch.ts";
import { applySls } from "../../../test/support/states.ts";
import { RunningJob } from "../../job.ts";
import { inTurn, otherRuns } from "./turns.ts";

const files = { "a.sls": "one: test.succeed_with_changes\n" };

const anotherJob = (context: WritingContext, jid: string) => ({
  ...context,
  memo: new Map(),
  job: new RunningJob(jid),
});

/** Takes the turn, and gives the means to end it. */
function hold(context: WritingContext): () => Promise<void> {
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  const turn = inTurn(
    anotherJob(context, "1"),
    "state.apply",
    { queue: false, concurrent: false },
    () => held,
    () => {},
  );
  return () => {
    release();
    return turn;
  };
}

test("a run that meets another fails, unless it is concurrent", async () => {
  const context = testContext({ files });
  const release = hold(context);
  const refused = await applySls(context, "a");
  expect(refused).toMatchObject({ retcode: 1, errors: [expect.stringMatching(/"state.apply" is running.*jid 1\b/)] });
  expect((await applySls(context, "a", { queue: 1 })).retcode).toBe(1);
  expect(await call(context, "state.running")).toEqual(refused.errors);
  expect((await applySls(context, "a", { concurrent: true })).retcode).toBe(0);
  await release();
  expect((await applySls(context, "a")).retcode).toBe(0);
});

test("queued runs go in the order of their arrival, and a cancelled one leaves the queue", async () => {
  const context = testContext();
  const release = hold(context);
  const order: string[] = [];
  const jobs = ["9", "3", "7", "5"].map((jid) => anotherJob(context, jid));
  const turns = jobs.map((job) =>
    inTurn(
      job,
      "state.sls",
      { queue: true, concurrent: false },
      async () => order.push(job.job.jid),
      () => 0,
    ),
  );
  jobs[2]?.job.stop();
  await expect(turns.splice(2, 1)[0]).rejects.toThrow("cancelled");
  expect(order).toEqual([]);
  await Promise.all([release(), ...turns]);
  expect(order).toEqual(["9", "3", "5"]);
});

test("a process holds its turn only while it lives", async () => {
  const context = testContext({ files });
  const child = spawn("sleep", ["1000"], { stdio: "ignore" });
  onTestFinished(() => void child.kill());
  await once(child, "spawn");
  const release = hold(context);
  const folder = path.join(ownFolder(context.config, "run"), "state-runs");
  const ticket = JSON.parse(fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0] ?? ""), "utf8"));
  await release();
  const started = fs.readFileSync(`/proc/${child.pid}/stat`, "utf8").split(" ")[21];
  const birth = ticket.birth.replace(/\d+$/, started);
  fs.writeFileSync(path.join(folder, "0"), JSON.stringify({ ...ticket, pid: child.pid, birth }));
  expect((await applySls(context, "a")).retcode).toBe(1);
  child.kill("SIGKILL");
  await until("the holder to end", () => otherRuns(context).length === 0);
  expect((await applySls(context, "a")).retcode).toBe(0);
});

test("a run that another starts shares its turn", async () => {
  const context = testContext({ files: { ...files, "outer.sls": "nested:\n  module.run:\n    - state.sls: [a]\n" } });
  expect(JSON.stringify((await applySls(context, "outer")).results.nested?.changes)).toContain("Something pretended");
});

test("the master's options for the tree win over the minion's", async () => {
  const context = testContext({ files: { ...files, "other.sls": "base: {'*': [a]}\n" } });
  const upstream = { ask: async () => toDict({ state_top: "other.sls" }) };
  expect((await applySls({ ...context, upstream })).order).toEqual(["one"]);
});

test("a broken pillar stops a run unless it is forced, and what is not supported is refused by name", async () => {
  const context = testContext({ files, pillar: { _errors: ["bad pillar"] } });
  expect(await applySls(context, "a")).toMatchObject({ retcode: 5, errors: [expect.any(String), "bad pillar"] });
  expect((await applySls(context, "a", { force: true })).order).toEqual(["one"]);
  await expect(applySls(context, "a", { localconfig: "/x" })).rejects.toThrow("'localconfig' is not supported");
});

test("a state that has something to do converges", async () => {
  const context = testContext();
  await converges(context, "file.managed", { name: `${context.root}/out/x`, contents: "text" });
});
