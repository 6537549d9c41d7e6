import { expect, test } from "vitest";
import { runDefinition } from "../../shared/functions/call.ts";
import { testMaster } from "../../test/support/master.ts";
import { report } from "./schedule.asks.ts";
import { claimTurn } from "./schedule.ts";

test("a turn is claimed once, also after a restart", async () => {
  const first = await testMaster();
  const turn = (time: number) => ({ time, from: time - 1, to: time + 1000, isSteady: false });
  const now = Date.now();
  const claims = await Promise.all([1, 2].map(() => claimTurn(first.master.store, "job", turn(now))));
  expect(claims).toEqual([true, false]);
  const { store } = (await first.restart()).master;
  const later = [now, now - 500, now + 1, now - 600_000].map((time) => claimTurn(store, "job", turn(time)));
  expect(await Promise.all(later)).toEqual([false, false, true, true]);
});

test("a result that is sent again is kept once, and two minions may have the same job id", async () => {
  const { master, events } = await testMaster();
  const sent = { jid: "1", schedule: "s", fun: "f.g", args: [], kwargs: { password: "x" }, started: 0, cache: true };
  for (const minion of ["a", "a", "b"])
    await runDefinition("report", report, { ...master, minion }, [], { ...sent, value: 1, retcode: 0 });
  const jobs = await master.jobs.list();
  expect(jobs.map(({ target, call }) => [target.expression, call.kwargs.get("password")])).toEqual([
    ["a", "********"],
    ["b", "********"],
  ]);
  expect((await events("salt/job/*/ret/*")).map(({ data }) => data.get("schedule"))).toEqual(["s", "s"]);
});
