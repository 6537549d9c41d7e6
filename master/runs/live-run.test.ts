import { expect, test, vi } from "vitest";
import { WorkerLostError } from "../../shared/protocol/worker-pool.ts";
import { testMaster } from "../../test/support/master.ts";
import { until } from "../../test/support/scratch.ts";
import { ScriptedMinion } from "../../test/support/scripted-minion.ts";
import type { JobRequest } from "../jobs/jobs.ts";
import { DaemonKeeper } from "./keeper.ts";
import { LiveRun } from "./live-run.ts";
import { Locks } from "./locks.ts";
import { type RunRecord, RunRecords } from "./records.ts";

const call = { function: "cmd.run", args: ["deploy"], kwargs: new Map() };
const entry = { path: "/step/job", status: "returned", again: false, lasting: false } as const;

/** A run whose workers, one after another, are these functions. */
async function runOf(...workers: ((keeper: DaemonKeeper, request: JobRequest) => Promise<unknown>)[]) {
  const { master, port } = await testMaster({ auto_accept: true });
  const minion = await new ScriptedMinion("web1").join(port);
  const records = new RunRecords(master.store);
  const record: RunRecord = { id: "1", title: "", user: "ann", status: "running", started: 0, busCursor: 0, call };
  const request = { call, target: { expression: "*", type: "glob" }, user: "ann", patient: true };
  const jid = master.jobs.newJid();
  await records.create(record);
  vi.spyOn(master.workers, "run").mockImplementation(async (_task, _input, options) => {
    const keeper = new DaemonKeeper(async (question, asked) => {
      const progress = async (item: unknown) => asked?.onProgress?.(item);
      return options?.onAsk?.(question, { signal: master.stopping, progress });
    }, new Map());
    await workers.shift()?.(keeper, { ...request, jid });
    return { value: "done", retcode: 0 };
  });
  const carry = () => new LiveRun(master, records, new Locks(master.store), record).carry();
  return { master, minion, jid, carry, journal: () => records.entries("1") };
}

test("the journal has a job's id before a minion gets the job", async () => {
  const { minion, jid, carry, journal } = await runOf((keeper, request) => {
    keeper.write(entry);
    return keeper.flushWith(request, () => {});
  });
  const ended = carry();
  await minion.received(jid);
  expect(await journal()).toEqual([entry]);
  await minion.answer(jid, "done");
  expect((await ended).value).toBe("done");
});

test.each([
  ["has no minions", { minions: [] }],
  ["is refused", { jid: "bad" }],
])("what went with a job that %s is stored all the same", async (_, change) => {
  const { carry, journal } = await runOf(async (keeper, request) => {
    keeper.write(entry);
    await keeper.flushWith({ ...request, ...change }, () => {}).catch(() => {});
    await keeper.flush(false);
  });
  await carry();
  expect(await journal()).toEqual([entry]);
});

test("a job that waits for room is not stored once its worker has gone", async () => {
  let asked: Promise<unknown> | undefined;
  const { master, jid, carry } = await runOf(
    async (keeper, request) => {
      const full = Object.assign(new Error("database or disk is full"), { code: "SQLITE_FULL" });
      const write = vi.spyOn(master.store, "write").mockRejectedValue(full);
      keeper.write(entry);
      asked = keeper.flushWith(request, () => {}).catch((error) => error.message);
      await until("the job to fail", () => write.mock.calls.length > 0);
      write.mockRestore();
      throw new WorkerLostError("Its worker process was killed.");
    },
    async () => asked,
  );
  await carry();
  expect(await asked).toContain("no longer this worker's");
  expect(await master.jobs.find(jid)).toBeUndefined();
});
