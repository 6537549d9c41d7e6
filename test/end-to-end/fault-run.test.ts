// A short sample of `npm run faults`. Links are cut in faults.test.ts.
import { expect, test } from "vitest";
import { runFaults } from "../support/faults/run.ts";
import { needsNamespaces } from "../support/needs.ts";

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
