// A rollout on a cluster under load, with a fault in the middle of one node's upgrade.
import { startTraffic } from "../../master/demo/traffic.ts";
import { type ClusterSite, MASTERS } from "./cluster-site.ts";
import { until } from "./scratch.ts";
import { openShop } from "./shop-site.ts";

export const NODES = ["web0", "web1", "web2"];

interface Fault {
  readonly summary: string;
  /** False if no master is left that could take over. */
  readonly isTakenOver: boolean;
  begin(site: ClusterSite, victim: string): unknown;
  end(site: ClusterSite, victim: string): unknown;
}

export const FAULTS = {
  kill: {
    summary: "kill -9 of the run's master",
    isTakenOver: true,
    begin: (site, victim) => site.kill(victim),
    end: (site, victim) => site.start(victim),
  },
  pause: {
    summary: "SIGSTOP of the run's master, and SIGCONT once another has its run",
    isTakenOver: true,
    begin: (site, victim) => process.kill(site.pid(victim), "SIGSTOP"),
    end: (site, victim) => process.kill(site.pid(victim), "SIGCONT"),
  },
  cut: {
    summary: "the way from the run's master to the database goes silent",
    isTakenOver: true,
    begin: (site, victim) => site.wires.get(victim)?.cut(),
    end: (site, victim) => site.wires.get(victim)?.mend(),
  },
  outage: {
    summary: "PostgreSQL crashes, and is away until every lease has run out",
    isTakenOver: false,
    begin: (site) => site.postgres.crash(),
    end: (site) => site.postgres.start(),
  },
} satisfies Record<string, Fault>;

export interface Report {
  /** From the fault until the journal says that another master goes on. */
  readonly takeoverSeconds?: number;
  readonly status: number | "killed";
  readonly output: string;
  readonly sent: number;
  readonly lost: number;
  /** The nodes in the order in which their upgrades began. */
  readonly applied: string[];
  readonly releases: string[];
}

const COUNTED = `include: [app]
count:
  cmd.run:
    - name: echo {{ grains.id }} >>@ROOT@/out/applied-{{ pillar.version }}
        {%- if grains.id == 'web1' %}; until test -e @ROOT@/out/go-{{ pillar.version }}; do sleep 0.05; done{% endif %}
    - order: first
`;

/** Gives the shop's URL. */
export async function prepareRollout(site: ClusterSite): Promise<string> {
  const url = await openShop(site, NODES);
  site.write("salt/counted.sls", COUNTED);
  site.write("salt/upgrade.sls", site.read("salt/upgrade.sls").replace("sls: app", "sls: counted"));
  return url;
}

const countIn = (site: ClusterSite, master: string, text: string): number =>
  site.read(`${master}.log`).split(text).length;

/** The fault hits the leader, and the cluster is whole again afterwards. */
export async function rollThrough(site: ClusterSite, url: string, name: keyof typeof FAULTS): Promise<Report> {
  const fault: Fault = FAULTS[name];
  const [victim = "", , watcher = ""] = await site.members(MASTERS[0]);
  const applied = (): string[] => site.read(`out/applied-${name}`).split("\n").filter(Boolean);
  const stopTraffic = startTraffic(`${url}?wait=100`, 4);
  try {
    const said = await site.ok(site.on(victim, `salt-run state.orch upgrade pillar='{version: ${name}}' --async`));
    const watch = site.begin(site.on(watcher, `master runs attach ${said.match(/\d{20}/)?.[0]}`));
    await until("the second node's upgrade", () => applied().includes("web1"));
    const before = MASTERS.map((master) => countIn(site, master, "lets its minions go"));
    const began = performance.now();
    await fault.begin(site, victim);
    // The upgrade ends while its job has no master.
    site.write(`out/go-${name}`, "");
    const isCutOff = (master: string, index: number): boolean =>
      countIn(site, master, "lets its minions go") > (before[index] ?? 0);
    if (fault.isTakenOver) await until("the takeover", () => watch.output().includes("goes on from its journal"));
    else await until("the leases to run out", () => MASTERS.every(isCutOff));
    const takeoverSeconds = fault.isTakenOver ? (performance.now() - began) / 1000 : undefined;
    await fault.end(site, victim);
    const { status } = await watch.finished;
    await site.whole();
    const releases = NODES.map((id) => site.read(`homes/${id}/release`).trim());
    return { takeoverSeconds, status, output: watch.output(), ...(await stopTraffic()), applied: applied(), releases };
  } finally {
    await stopTraffic();
  }
}
