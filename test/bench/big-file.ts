// Sends one large file through a real master and minion, and shows what each step costs.
// Usage, after a build: node packaging/run.mjs ../test/bench/big-file [MIB]
import fs from "node:fs";
import os from "node:os";
import { FleetSite } from "../support/fleet-site.ts";

const DAEMON_LIMIT_MIB = 150;
const MANAGE = "state.single file.managed $ROOT/out/big source=salt://big";

/** Each step, and whether the file has to travel for it. */
const STEPS = [
  ["file.managed, new", MANAGE, true],
  ["file.managed, unchanged", MANAGE, false],
  ["cp.cache_file, first", "cp.cache_file salt://big", false],
  ["cp.cache_file, unchanged", "cp.cache_file salt://big", false],
] as const;

const field = (pid: number, file: string, name: string): number =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(fs.readFileSync(`/proc/${pid}/${file}`, "utf8"))?.[1]);

function cpuSeconds(pid: number): number {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

async function measure(fleet: FleetSite, call: string) {
  const [master, minion] = [fleet.pid("master"), fleet.pid("web")];
  const workers = () => fleet.processes().filter((pid) => pid !== master && pid !== minion);
  const cpuBefore = new Map(fleet.processes().map((pid) => [pid, cpuSeconds(pid)]));
  const [sentBefore, start] = [field(master, "io", "wchar"), performance.now()];
  await fleet.ok(`salt web ${call}`);
  const tenths = (value: number) => Number(value.toFixed(1));
  const cpu = (pids: number[]) =>
    tenths(pids.reduce((sum, pid) => sum + cpuSeconds(pid) - (cpuBefore.get(pid) ?? 0), 0));
  const peak = (pids: number[]) => Math.round(Math.max(0, ...pids.map((pid) => field(pid, "status", "VmHWM"))) / 1024);
  return {
    seconds: tenths((performance.now() - start) / 1000),
    sentMiB: Math.round((field(master, "io", "wchar") - sentBefore) / 2 ** 20),
    masterMiB: peak([master]),
    minionMiB: peak([minion]),
    workerMiB: peak(workers()),
    masterCpu: cpu([master]),
    minionCpu: cpu([minion]),
    workerCpu: cpu(workers()),
  };
}

export async function main([size = "2048"]: string[]): Promise<void> {
  const fleet = new FleetSite({ minions: ["web"] });
  try {
    await fleet.ok(`head -c ${Number(size)}M /dev/urandom >salt/big`);
    await fleet.up();
    const rows = {};
    const faults: string[] = [];
    for (const [name, call, travels] of STEPS) {
      const row = await measure(fleet, call);
      rows[name] = row;
      if (!travels && row.sentMiB > 0) faults.push(`${name}: the file was sent again.`);
      if (Math.max(row.masterMiB, row.minionMiB) >= DAEMON_LIMIT_MIB) faults.push(`${name}: a daemon took too much.`);
    }
    await fleet.ok("cmp salt/big out/big");
    console.log(`${size} MiB, ${os.cpus().length} x ${os.cpus()[0].model}, load ${os.loadavg()[0].toFixed(1)}`);
    console.table(rows);
    for (const fault of faults) console.error(fault);
    process.exitCode = faults.length ? 1 : 0;
  } finally {
    fleet.close();
  }
}
