// A run of twenty steps under faults. Each step notes its effect and then waits at a gate that the test opens, so that
// every fault falls inside the run however slow the machine is. The pauses only spread the faults over the moments of a
// step: its result, its commit, the next dispatch, and the recovery from the fault before.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { addressOf, startMachineFleet } from "../support/machine-fleet.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";

const SEED = 2024;
const LIMIT_MS = 20 * 60_000;
const MINIONS = ["web1", "web2"];
const STEPS = Array.from({ length: 20 }, (_, step) => step);

const draw = <T>(count: number, what: fc.Arbitrary<T>): T[] =>
  fc.sample(fc.noBias(what), { seed: SEED, numRuns: count });

/** Functions and state runs take turns, and every third step goes a minion at a time. */
function tree(out: string): Record<string, string> {
  const steps = STEPS.map((step) => {
    const common = [{ tgt: "web*" }, { failhard: true }, ...(step % 3 ? [] : [{ batch: 1 }])];
    const run = [{ name: "cmd.script" }, { arg: ["salt://step.sh", `${step}`] }, { kwarg: { template: "jinja" } }];
    const apply = [{ sls: "step" }, { pillar: { step } }];
    return [
      `step ${step}`,
      step % 2 ? { "salt.state": [...common, ...apply] } : { "salt.function": [...common, ...run] },
    ];
  });
  return {
    "salt/twenty.sls": steps.map(([id, state]) => `${id}: ${JSON.stringify(state)}\n`).join(""),
    "salt/step.sls": "effect:\n  cmd.script: [source: salt://step.sh, template: jinja, args: '{{ pillar.step }}']\n",
    "salt/step.sh": `#!/bin/sh
echo "step $1" >>${out}/{{ grains.id }}
until [ -e ${out}/gate$1 ]; do sleep 0.01; done
echo "{{ grains.id }} did step $1."
`,
  };
}

function expectEachOnce(shown: string, effects: string[]): void {
  const { status, steps, result } = JSON.parse(shown);
  expect(status, JSON.stringify(steps, null, 1)).toBe("succeeded");
  expect(effects.map((text) => text.trim().split("\n"))).toEqual(MINIONS.map(() => STEPS.map((n) => `step ${n}`)));
  const answers = JSON.stringify(result);
  for (const id of MINIONS) for (const step of STEPS) expect(answers).toContain(`${id} did step ${step}.`);
}

test("a master that is killed at 50 moments of a run does each step once", { timeout: LIMIT_MS }, async () => {
  const fleet = await startFleet({
    minions: MINIONS,
    masterOptions: { reconnect_grace: 3600 },
    minionOptions: { acceptance_wait_time: 0.1 },
    files: tree("@ROOT@/out"),
  });
  const id = (await fleet.ok("master orch twenty --detach")).trim();
  const reached = (step: number) => until(`step ${step}`, () => fleet.read("out/web1").includes(`step ${step}\n`));
  const open = (step: number) => fleet.write(`out/gate${step}`, "");

  // Two or three kills for each step. The last gate stays shut, so the run is live at every one.
  const kills = draw(50, fc.record({ share: fc.nat(100), opens: fc.constantFrom("alive", "alive", "dead", "later") }));
  let next = 0;
  for (const [index, { share, opens }] of kills.entries()) {
    const step = Math.floor((index * STEPS.length) / kills.length);
    for (; next < step; next++) open(next);
    const isDue = next === step && step < STEPS.length - 1 && opens !== "later";
    if (isDue) await reached(step);
    if (isDue && opens === "alive") {
      await fleet.answering(MINIONS);
      open(next++);
      await sleep(share * 0.6);
    } else await sleep(share * 3);
    await fleet.kill("master");
    if (isDue && opens === "dead") open(next++);
    await fleet.start("master");
  }
  STEPS.forEach(open);

  const watched = await fleet.sh(`master runs attach ${id}`);
  const effects = MINIONS.map((minion) => fleet.read(`out/${minion}`));
  expectEachOnce(await fleet.ok(`master runs show ${id} --out=json`), effects);
  expect([watched.status, watched.stdout.match(/goes on from its journal/g)?.length]).toEqual([0, 50]);
});

const CUTS = {
  silence: (address: string) => [`ip daddr ${address} drop`, `ip saddr ${address} drop`],
  "silence towards the master": (address: string) => [`ip daddr ${address} drop`],
  "silence towards the minion": (address: string) => [`ip saddr ${address} drop`],
  resets: (address: string) => [`ip daddr ${address} tcp dport 4506 reject with tcp reset`],
};

test.runIf(needsNamespaces() && needsProgram("nft"))(
  "a run whose links are cut in every step does each step once",
  { timeout: LIMIT_MS },
  async () => {
    const fleet = await startMachineFleet(MINIONS, { heartbeat_interval: 0.3 });
    for (const [name, text] of Object.entries(tree("/tmp/out"))) await fleet.write(`/srv/${name}`, text);
    await fleet.sh("mkdir /tmp/out");
    const id = await fleet.sh("master orch twenty --detach");
    const succeeds = async (script: string) => (await fleet.run(script)).status === 0;
    const losses = async (minion: string) => (await fleet.run(`grep -c 'Lost the master' /tmp/${minion}.log`)).stdout;

    const cuts = draw(STEPS.length, fc.record({ victim: fc.nat(1), ms: fc.integer({ min: -20, max: 60 }) }));
    for (const [step, { victim, ms }] of cuts.entries()) {
      const minion = MINIONS[victim];
      await until(`step ${step}`, () => succeeds(`grep -qx 'step ${step}' /tmp/out/web1`));
      const before = await losses(minion);
      await fleet.answering(minion);
      const rules = Object.values(CUTS)[step % 4](addressOf(victim)).join("; ");
      const cut = `nft 'table ip cut { chain input { type filter hook input priority 0; ${rules}; }; }'`;
      const open = `touch /tmp/out/gate${step}`;
      await fleet.sh(ms < 0 || step === STEPS.length - 1 ? `${cut}; ${open}` : `${open}; sleep ${ms / 1000}; ${cut}`);
      await until(`${minion} to lose its link`, async () => (await losses(minion)) !== before);
      await fleet.sh("nft delete table ip cut");
    }

    const watched = await fleet.run(`master runs attach ${id}`);
    const effects = await Promise.all(MINIONS.map((minion) => fleet.sh(`cat /tmp/out/${minion}`)));
    expectEachOnce(await fleet.sh(`master runs show ${id} --out=json`), effects);
    expect(watched.status).toBe(0);
  },
);
