// A short sample of `npm run faults`. Links are cut in faults.test.ts.
import { expect, onTestFinished, test } from "vitest";
import { runFaults } from "../support/faults/run.ts";
import { FaultSite } from "../support/faults/site.ts";
import { needsNamespaces } from "../support/needs.ts";
import { until } from "../support/scratch.ts";

test.runIf(needsNamespaces())(
  "nothing is lost or done twice on a full disk, at a jump of the clock, or when a job is killed",
  { timeout: 20 * 60_000 },
  async () => {
    const faults = [
      "full-master",
      "full-minion",
      "master-clock-back",
      "minion-clock-ahead",
      "kill-minion-all",
    ] as const;
    const master = { timeout: 300, reconnect_grace: 3600 };
    const { endings } = await runFaults({ seed: 1, rounds: faults.length, faults, longestMs: 800, master });
    expect([...endings.values()]).toEqual(expect.arrayContaining(["done", "lost"]));
  },
);

test.runIf(needsNamespaces())("a master that is started on a full disk says so, and waits for room", async () => {
  const site = await FaultSite.open();
  onTestFinished(() => site.machine.stop());
  await site.up({ files: {}, master: {}, minion: { acceptance_wait_time: 1 } });
  const stop = async () => {
    await site.machine.sh("kill $(cat /tmp/master.pid)");
    await until("the master to end", async () => !(await site.isAlive("master")));
  };
  await stop();
  await site.machine.run("ln -sf /tmp/log /disk/master/log; cat /dev/zero >/disk/master/filler");
  for (const turn of [1, 2]) {
    await site.start("master");
    await until("its complaint", async () => (await site.timesLogged("master", "is full. The master keeps")) === turn);
    if (turn === 1) await stop();
  }
  await site.machine.sh("rm /disk/master/filler");
  await site.answering();
  expect(await site.timesLogged("master", "Restore")).toBe(0);
});
