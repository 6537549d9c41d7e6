import fs from "node:fs";

/** A file of /proc, or "" once its process has ended. */
function procFile(pid: number | string, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields after the process's name. */
export const statOf = (pid: number | string): number[] =>
  (procFile(pid, "stat").split(") ").at(-1) ?? "").split(" ").map(Number);
export const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);
export const median = (numbers: number[]): number =>
  numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? Number.NaN;

const processIds = (): number[] => fs.readdirSync("/proc").map(Number).filter(Boolean);

/** The proportional set size of a daemon and its children. */
export function memoryMiB(daemon: number): number {
  const group = processIds().filter((pid) => statOf(pid)[2] === daemon);
  return sum(group.map((pid) => Number(/^Pss:\s+(\d+)/m.exec(procFile(pid, "smaps_rollup"))?.[1] ?? 0))) / 1024;
}

const statusMiB = (pid: number, field: string): number =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(procFile(pid, "status"))?.[1] ?? 0) / 1024;

/** What a process has allocated and holds. Unlike its PSS, it does not move as other programs start and end. */
export const anonymousMiB = (pid: number): number => statusMiB(pid, "RssAnon");

/** The most that a process has had resident, its share of Node's own file included. */
export const peakMiB = (pid: number): number => statusMiB(pid, "VmHWM");

/** The child that has lived longest, or 0. */
export function eldestOf(parent: number): number {
  const children = processIds().filter((pid) => statOf(pid)[1] === parent);
  return children.sort((a, b) => (statOf(a)[19] ?? Number.MAX_VALUE) - (statOf(b)[19] ?? Number.MAX_VALUE))[0] ?? 0;
}

/** Of a process alone. */
export const ownCpuSeconds = (pid: number): number => sum(statOf(pid).slice(11, 13)) / 100;

/** Of a process, and of its children that have ended. */
export const cpuSeconds = (pid: number): number => sum(statOf(pid).slice(11, 15)) / 100;

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export const show = (what: string, figure: number, unit = "", digits = 1): void =>
  console.log(`${what.padEnd(48)}${figure.toFixed(digits).padStart(8)} ${unit}`);
