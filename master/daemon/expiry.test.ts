import { expect, test } from "vitest";
import { testMaster } from "../../test/support/master.ts";
import { until } from "../../test/support/scratch.ts";
import { RunRecords } from "../runs/records.ts";
import type { Daemon } from "./assemble.ts";
import { sweep } from "./expiry.ts";

const call = { function: "test.arg", args: [], kwargs: new Map() };
const DONE = { value: true, retcode: 0 };

async function doJob({ jobs, bus }: Daemon): Promise<string> {
  const jid = jobs.newJid();
  await jobs.record("runner", { jid, call, user: "root" }, async () => DONE);
  // The newest event always stays.
  await bus.fire("last", {});
  return jid;
}

const inSeconds = (seconds: number) => ({ now: () => Date.now() + seconds * 1000 });

test("a short lifetime is followed without a long wait for the sweep", async () => {
  const { master, events } = await testMaster({ keep_jobs_seconds: 0.1 });
  const jid = await doJob(master);
  await until("the job to go", async () => !(await master.jobs.find(jid)));
  await until("its events to go", async () => (await events("salt/run/*")).length === 0);
});

test("jobs and events each have their lifetime, and 0 is for ever", async () => {
  const { master, events } = await testMaster({ keep_jobs_seconds: 0, keep_events_seconds: 1000 });
  const jid = await doJob(master);
  await sweep(master, inSeconds(500));
  expect(await events("salt/run/*")).toHaveLength(2);
  await sweep(master, inSeconds(1e9));
  expect(await events("salt/run/*")).toEqual([]);
  expect(await master.jobs.find(jid)).toBeDefined();
});

test("the jobs and events since the start of a run stay until it ends, and the run for its own lifetime", async () => {
  const { master, events } = await testMaster({ keep_jobs_seconds: 1000, keep_runs_seconds: 5000 });
  const [runs, id] = [new RunRecords(master.store), master.jobs.newJid()];
  await runs.create({ id, call, user: "root", title: "", status: "running", started: Date.now(), busCursor: 0 });
  const jid = await doJob(master);
  const kept = async (seconds: number): Promise<boolean[]> => {
    await sweep(master, inSeconds(seconds));
    return [Boolean(await master.jobs.find(jid)), (await events("salt/run/*")).length > 0, await runs.has(id)];
  };
  expect(await kept(9000)).toEqual([true, true, true]);
  await runs.finish(id, "succeeded", DONE);
  expect(await kept(2000)).toEqual([false, false, true]);
  expect(await kept(9000)).toEqual([false, false, false]);
});

test("jobs for many minions go a few at a time", async () => {
  const { records, jobs } = (await testMaster()).master;
  const minions = Array.from({ length: 1500 }, (_, i) => `web${i}`);
  const job = {
    call,
    shown: call,
    target: { expression: "*", type: "glob" },
    user: "root",
    started: 1,
    durable: false,
  };
  for (const jid of [jobs.newJid(), jobs.newJid(), jobs.newJid()]) {
    await records.add({ ...job, jid }, []);
    await Promise.all(minions.map((minion) => records.settle({ ...DONE, jid, minion, status: "succeeded" }, false)));
  }
  const left: number[] = [];
  while (await records.expire(2)) left.push((await records.list()).length);
  expect(left).toEqual([1, 0]);
});
