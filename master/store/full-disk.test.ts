import { expect, test, vi } from "vitest";
import { testMaster } from "../../test/support/master.ts";
import { until } from "../../test/support/scratch.ts";
import { ScriptedMinion } from "../../test/support/scripted-minion.ts";
import { LiveRun } from "../runs/live-run.ts";
import { Locks } from "../runs/locks.ts";
import type { RunRecord, RunRecords } from "../runs/records.ts";

const full = () => Promise.reject(Object.assign(new Error("database or disk is full"), { code: "SQLITE_FULL" }));
const call = { function: "cmd.run", args: ["deploy"], kwargs: new Map() };
const request = { call, target: { expression: "*", type: "glob" }, user: "ann" };

async function fleetOfOne() {
  const site = await testMaster({ auto_accept: true });
  const minion = await new ScriptedMinion("web1").join(site.port);
  const kindsOf = async (jid: string) => (await site.events(`salt/job/${jid}/*`)).map(({ tag }) => tag.split("/")[3]);
  return { ...site.master, minion, kindsOf };
}

test("a run waits for room to take a lock, and to free it", async () => {
  const { master } = await testMaster();
  const locks = new Locks(master.store);
  const held: unknown[] = [];
  vi.spyOn(master.workers, "run").mockImplementation(async (_task, _input, options) => {
    for (const kind of ["lock", "unlock"]) {
      vi.spyOn(locks, kind === "lock" ? "take" : "release").mockImplementationOnce(full);
      await options?.onAsk?.({ kind, name: "web", path: "/a" }, { signal: master.stopping, progress: async () => {} });
      held.push(locks.stateOf("1").holds);
    }
    return { value: "done", retcode: 0 };
  });
  const records = { entries: async () => [], news: async () => ({ items: [] }) } as unknown as RunRecords;
  const outcome = await new LiveRun(master, records, locks, { id: "1", call } as unknown as RunRecord).carry();
  expect([outcome.value, held]).toEqual(["done", [["web"], []]]);
});

test("the event of a job that waited for room is stored with it", async () => {
  const { jobs, store, minion, kindsOf } = await fleetOfOne();
  const write = vi.spyOn(store, "write").mockImplementation(full);
  const publishing = jobs.publish({ ...request, patient: true });
  await until("the job and its event to fail", () => write.mock.calls.length >= 2);
  write.mockRestore();
  const { jid } = await publishing;
  await minion.received(jid);
  await minion.answer(jid, "done");
  expect(await kindsOf(jid)).toEqual(["new", "ret"]);
});

test.each([
  ["is stored at once", false],
  ["is offered again", true],
])("a result that %s has one event, though the disk is full for that", async (_, isRefused) => {
  const { jobs, bus, store, minion, kindsOf } = await fleetOfOne();
  const { jid } = await jobs.publish(request);
  await minion.received(jid);
  if (isRefused) {
    const write = vi.spyOn(store, "write").mockImplementation(full);
    await expect(minion.answer(jid, "done")).rejects.toThrow();
    write.mockRestore();
  }
  vi.spyOn(bus, "fire").mockImplementationOnce(full).mockImplementationOnce(full);
  await minion.answer(jid, "done");
  await until("the event", async () => (await kindsOf(jid)).length > 1);
  expect(await kindsOf(jid)).toEqual(["new", "ret"]);
});
