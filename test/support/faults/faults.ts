// The faults. Each begins, lasts for as long as `during` takes, and ends.
import assert from "node:assert/strict";
import { until } from "../scratch.ts";
import { addressOf, type FaultSite } from "./site.ts";

export interface Scene {
  readonly site: FaultSite;
  /** For a fault that befalls one minion. */
  readonly minion: string;
  /** How far a clock jumps. */
  readonly jumpSeconds: number;
  /** Lets the work go on for a while, and the held job end. */
  during(): Promise<void>;
}

export interface Fault {
  /** It ends the held job on its minion, which must then be reported as lost. */
  readonly cutsOff?: boolean;
  /** How often it sets a clock. */
  readonly jumps?: number;
  /** May give the seconds that it took to be noticed. */
  befall(scene: Scene): Promise<unknown>;
}

type Victim = (scene: Scene) => string;
const theMaster: Victim = () => "master";
const aMinion: Victim = ({ minion }) => minion;

const kill = (victim: Victim, whom: "daemon" | "offspring" | "all"): Fault => ({
  cutsOff: victim === aMinion && whom !== "daemon",
  async befall(scene) {
    await scene.site.kill(victim(scene), whom);
    await scene.during();
    if (whom !== "offspring") await scene.site.start(victim(scene));
  },
});

async function whileCut({ site }: Scene, rules: string, meanwhile: () => Promise<unknown>): Promise<unknown> {
  await site.machine.sh(`nft 'table ip cut { chain input { type filter hook input priority 0; ${rules}; }; }'`);
  return meanwhile().finally(() => site.machine.sh("nft delete table ip cut"));
}

const silence = (address: string): string => `ip daddr ${address} drop; ip saddr ${address} drop`;

const partition = (rules: (address: string) => string): Fault => ({
  befall: (scene) => whileCut(scene, rules(addressOf(scene.minion)), scene.during),
});

/** It lasts until both ends have noticed. */
const deadLink: Fault = {
  async befall(scene) {
    const { site, minion } = scene;
    const counts = () =>
      Promise.all([site.timesLogged("master", `${minion} has gone`), site.timesLogged(minion, "Lost the master")]);
    const before = await counts();
    const bothNoticed = async () => (await counts()).every((count, end) => count > before[end]);
    return whileCut(scene, silence(addressOf(minion)), async () => {
      const start = performance.now();
      const noticed = until("both ends to notice", bothNoticed).then(() => (performance.now() - start) / 1000);
      return (await Promise.all([noticed, scene.during()]))[0];
    });
  },
};

const fullDisk = (victim: Victim, restarts = false): Fault => ({
  async befall(scene) {
    const [{ site }, name] = [scene, victim(scene)];
    const fill = () => site.machine.run(`cat /dev/zero >>/disk/${name}/filler`);
    // A daemon goes on for a while in space that it has already, or frees.
    await until(`${name} to run out of space`, async () => {
      await fill();
      if (name === "master") return (await site.health()) === 503;
      return (await site.machine.run(`salt ${name} cmd.run /bin/true`)).stdout.includes("no space left");
    });
    if (restarts)
      await site
        .kill(name, "daemon")
        .then(fill)
        .then(() => site.start(name));
    if (name !== "master") await until(`${name} to show its disks`, () => site.succeeds(`salt ${name} disk.usage`));
    await scene.during();
    assert(await site.isAlive(name), `${name} has ended on a full disk`);
    await site.machine.sh(`rm /disk/${name}/filler`);
  },
});

const clockJump = (victim: Victim, direction: 1 | -1): Fault => ({
  jumps: 2,
  async befall(scene) {
    const [{ site }, name] = [scene, victim(scene)];
    const ask = name === "master" ? "master events --no-follow | tail -1" : `salt ${name} status.time %FT%TZ`;
    const setTo = async (seconds: number): Promise<void> => {
      await site.setClock(name, seconds);
      await until(`the clock of ${name} to jump`, async () => {
        const shown = Date.parse(/\d{4}-\d\d-\d\dT[\d:.]+Z/.exec((await site.machine.run(ask)).stdout)?.[0] ?? "");
        return Math.abs(shown - Date.now() - seconds * 1000) < (scene.jumpSeconds * 1000) / 2;
      });
    };
    await setTo(direction * scene.jumpSeconds);
    await scene.during();
    await setTo(0);
  },
});

export const FAULTS = {
  "kill-master": kill(theMaster, "daemon"),
  "kill-master-workers": kill(theMaster, "offspring"),
  "kill-master-all": kill(theMaster, "all"),
  "kill-minion": kill(aMinion, "daemon"),
  "kill-minion-workers": kill(aMinion, "offspring"),
  "kill-minion-all": kill(aMinion, "all"),
  partition: partition(silence),
  "partition-one-way": partition((address) => `ip daddr ${address} drop`),
  "partition-resets": partition((address) => `ip daddr ${address} tcp dport 4506 reject with tcp reset`),
  "dead-link": deadLink,
  "full-master": fullDisk(theMaster),
  "full-minion": fullDisk(aMinion),
  "full-master-restart": fullDisk(theMaster, true),
  "full-minion-restart": fullDisk(aMinion, true),
  "master-clock-ahead": clockJump(theMaster, 1),
  "master-clock-back": clockJump(theMaster, -1),
  "minion-clock-ahead": clockJump(aMinion, 1),
  "minion-clock-back": clockJump(aMinion, -1),
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;
