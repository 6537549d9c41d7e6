// Many minions on one master: joining, a ping of all, memory, and coming back after a crash.
import { median, memoryMiB, seconds, show } from "../measure.ts";
import { Crowd } from "./crowd.ts";
import { SMALL_PILLAR } from "./tree.ts";

const PINGS = 3;

export async function connected(count: number): Promise<boolean> {
  const crowd = await Crowd.prepare(count, { files: SMALL_PILLAR });
  const { site } = crowd;

  async function ping(): Promise<void> {
    const answers = await site.json("salt '*' test.ping --static --out=json");
    const good = Object.values(answers).filter((answer) => answer === true).length;
    if (good !== count) throw new Error(`${good} of ${count} minions answered.`);
  }

  show(`${count} join for the first time`, await seconds(() => crowd.arrive()), "s");
  const pings: number[] = [];
  while (pings.length < PINGS) pings.push(await seconds(ping));
  show(`a ping of all, median of ${PINGS}`, median(pings), "s");
  show("the master with its workers, PSS", memoryMiB(site.pid("master")), "MiB");
  await site.kill("master");
  await crowd.reach(0);
  show(
    "all back after kill -9 and a start",
    await seconds(() => site.start("master").then(() => crowd.reach(count))),
    "s",
  );
  await ping();
  return true;
}
