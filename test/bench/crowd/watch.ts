// What an operator meets while the master is under some load: how long commands take, and what the daemon uses.
import { setTimeout as sleep } from "node:timers/promises";
import { anonymousMiB, median, ownCpuSeconds, seconds, show } from "../measure.ts";
import type { Crowd } from "./crowd.ts";

/** A real minion, which the load leaves alone. */
export const BYSTANDER = "one";

/** The last two need a worker, as every pillar does. */
const COMMANDS = [
  `salt ${BYSTANDER} test.ping`,
  "salt-key -L",
  "salt-run salt.cmd test.ping",
  `salt ${BYSTANDER} pillar.items`,
];
const WITHIN_SECONDS = 1;
const LOOK_MS = 50;

/** Runs the commands in turn for as long as `load` lasts, and says whether each was quick and no link was lost. */
export async function watch(crowd: Crowd, load: () => Promise<unknown>): Promise<boolean> {
  const { site } = crowd;
  const master = site.pid("master");
  const probes = COMMANDS.map((command) => ({ command, quiet: 0, loaded: [] as number[] }));
  for (const probe of [...probes, ...probes]) probe.quiet = await seconds(() => site.ok(probe.command));
  const before = { cpu: ownCpuSeconds(master), memory: anonymousMiB(master) };
  let [isLoaded, stall, memory] = [true, 0, 0];

  async function operate(): Promise<void> {
    do {
      for (const { command, loaded } of probes) loaded.push(await seconds(() => site.ok(command)));
    } while (isLoaded);
  }

  async function monitor(): Promise<void> {
    for (; isLoaded; await sleep(LOOK_MS)) {
      stall = Math.max(stall, await seconds(() => crowd.page("health")));
      memory = Math.max(memory, anonymousMiB(master));
    }
  }

  await crowd.page("health");
  const [took] = await Promise.all([seconds(load).finally(() => (isLoaded = false)), operate(), monitor()]);
  show("the load lasted", took, "s");
  show("the daemon's processor time", ownCpuSeconds(master) - before.cpu, "s");
  show("the daemon's memory before", before.memory, "MiB");
  show("the daemon's memory at most", memory, "MiB");
  show("the longest wait for /health", stall, "s", 2);
  show("links lost", crowd.dropped, "", 0);
  for (const { command, quiet, loaded } of probes) {
    const more = `s (median ${median(loaded).toFixed(2)} of ${loaded.length}; ${quiet.toFixed(2)} with no load)`;
    show(`${command}, at worst`, Math.max(...loaded), more, 2);
  }
  return crowd.dropped === 0 && probes.every(({ loaded }) => Math.max(...loaded) < WITHIN_SECONDS);
}
