// Many minions on one master: joining, a ping of all, memory, and coming back after a crash.
import { median, memoryMiB, ownCpuSeconds, peakMiB, seconds, show } from "../measure.ts";
import { Crowd } from "./crowd.ts";
import { SMALL_PILLAR } from "./tree.ts";

const PINGS = 3;

export async function connected(count: number): Promise<boolean> {
  const crowd = await Crowd.prepare(count, { files: SMALL_PILLAR });
  const { site } = crowd;

  async function ping(): Promise<void> {
    const { joined } = crowd;
    const answers = await site.json("salt '*' test.ping --static --out=json");
    const good = Object.values(answers).filter((answer) => answer === true).length;
    if (good < joined) throw new Error(`${good} of ${joined} minions answered.`);
  }

  const joining = await seconds(() => crowd.arrive());
  const [master, { joined }] = [site.pid("master"), crowd];
  const cpu = ownCpuSeconds(master);
  if (joined === count) show(`${count} join for the first time`, joining, "s");
  else console.log(`Only ${joined} of ${count} joined.\n${site.logs()}`);
  show("the daemon's processor time for joining", cpu, "s");
  const pings: number[] = [];
  while (pings.length < PINGS) pings.push(await seconds(ping));
  show(`a ping of all, median of ${PINGS}`, median(pings), "s", 2);
  show("the daemon's processor time for one", (ownCpuSeconds(master) - cpu) / PINGS, "s", 2);
  show("the master with its workers, PSS", memoryMiB(master), "MiB");
  show("the daemon's peak, RSS", peakMiB(master), "MiB");
  if (joined < count) return false;
  await site.kill("master");
  await crowd.reach(0);
  const back = await seconds(() => site.start("master").then(() => crowd.reach(count)));
  show(`${crowd.joined} back after kill -9 and a start`, back, "s");
  await ping();
  show("the new daemon's peak, RSS", peakMiB(site.pid("master")), "MiB");
  return crowd.joined === count;
}
