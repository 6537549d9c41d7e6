import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { FleetSite } from "../support/fleet-site.ts";
import { median, memoryMiB, statOf, sum } from "./measure.ts";
import { MINIONS, type Row, rows, tree } from "./race-work.ts";

const SETTLE_MS = 5000;
const MS_PER_TICK = 10;
/** Salt's default. */
const MASTER_OPTIONS = { worker_threads: 5 };

interface Plan {
  readonly names: readonly string[];
  readonly runs: number;
  readonly scale: number;
}

interface Figure {
  readonly value: number;
  readonly cpuMs?: number;
}

/** What the fleet's processes, and the commands that have ended, have used so far. */
function cpuMs(fleet: FleetSite): number {
  const ticks = fleet.processes().flatMap((pid) => statOf(pid).slice(11, 15));
  return sum([...ticks, ...statOf("self").slice(13, 15)]) * MS_PER_TICK;
}

async function timeOnce(fleet: FleetSite, { command, isRight }: Row): Promise<number> {
  const start = performance.now();
  const stdout = await fleet.ok(`${command} --out=json`);
  const elapsed = performance.now() - start;
  if (!isRight(JSON.parse(stdout) as never)) throw new Error(`${command} gave a wrong result: ${stdout.slice(-600)}`);
  return elapsed;
}

async function time(fleet: FleetSite, row: Row, runs: number): Promise<Figure> {
  // The first run converges and warms up.
  await timeOnce(fleet, row);
  const cpuBefore = cpuMs(fleet);
  const times: number[] = [];
  while (times.length < runs) times.push(await timeOnce(fleet, row));
  return { value: median(times), cpuMs: (cpuMs(fleet) - cpuBefore) / runs };
}

async function measure(bin: string, { names, runs, scale }: Plan): Promise<Map<string, Figure>> {
  const fleet = new FleetSite({ bin, files: tree(scale), minions: MINIONS, masterOptions: MASTER_OPTIONS });
  const figures = new Map<string, Figure>();
  try {
    await fleet.up();
    if (names.includes("memory")) {
      await sleep(SETTLE_MS);
      figures.set("minion idle MiB", { value: memoryMiB(fleet.pid("web3")) });
      figures.set("master idle MiB", { value: memoryMiB(fleet.pid("master")) });
    }
    for (const [name, row] of Object.entries(rows(scale))) {
      if (names.includes(name)) figures.set(`${name} ms`, await time(fleet, row, runs));
    }
    return figures;
  } finally {
    fleet.close();
  }
}

function print(ours: Map<string, Figure>, peer: Map<string, Figure> | undefined): void {
  const line = (name: string, cells: string[]): void =>
    console.log(name.padEnd(18) + cells.map((cell) => cell.padStart(9)).join(""));
  const cells = ({ value, cpuMs }: Figure): string[] => [value.toFixed(0), cpuMs?.toFixed(0) ?? ""];
  line("", ["ours", "CPU", ...(peer ? ["peer", "CPU", "ratio"] : [])]);
  for (const [name, own] of ours) {
    const other = peer?.get(name);
    line(name, [...cells(own), ...(other ? [...cells(other), `${(other.value / own.value).toFixed(1)}x`] : [])]);
  }
}

function count(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${flag} takes a whole number above 0, not '${text}'.`);
  return Number(text);
}

export async function main(args: string[]): Promise<void> {
  const known = ["memory", ...Object.keys(rows(1))];
  const { values } = parseArgs({
    args,
    options: {
      bin: { type: "string", default: "dist/bin" },
      peer: { type: "string" },
      rows: { type: "string", default: known.join(",") },
      runs: { type: "string", default: "3" },
      scale: { type: "string", default: "1" },
    },
  });
  const plan = { names: values.rows.split(","), runs: count("runs", values.runs), scale: count("scale", values.scale) };
  const unknown = plan.names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no row '${unknown}'. The rows are ${known.join(", ")}.`);
  // A site is closed at exit, and a signal alone would leave its daemons running.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  const machine = `${os.cpus().length} x ${os.cpus()[0]?.model}, Node ${process.versions.node}`;
  console.log(`${machine}, load ${os.loadavg()[0]?.toFixed(1)}, scale ${plan.scale}, median of ${plan.runs}`);
  print(await measure(values.bin, plan), values.peer ? await measure(values.peer, plan) : undefined);
}
