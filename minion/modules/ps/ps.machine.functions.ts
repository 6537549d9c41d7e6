// The machine's processors, memory, disks and interfaces, in the shapes of Python's psutil.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { flag, number, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { named } from "../../../shared/functions/tool.ts";
import { roundFloat } from "../../../shared/values/decimal.ts";
import { formatDate } from "../../../shared/values/strftime.ts";
import { type Data, float, type Value } from "../../../shared/values/value.ts";
import { existing } from "../file/paths.ts";
import { activeMounts, shownOptions } from "../mount/active.ts";
import { bootTime, bytesIn, interfaceCounters, procFields, procRows } from "../status/proc.ts";
import { seconds } from "./attributes.ts";

const SECTOR_BYTES = 512;
const PAGE_BYTES = 4096;

const sum = (numbers: readonly number[]): number => numbers.reduce((total, one) => total + one, 0);
const percent = (part: number, whole: number): Value => float(whole > 0 ? roundFloat((100 * part) / whole, 1) : 0);

const per_cpu = optional(flag("Give a list, with an item for each processor."), false);

const processorTicks = (each: boolean): number[][] =>
  procRows("stat")
    .filter(([name = ""]) => (each ? /^cpu\d+$/.test(name) : name === "cpu"))
    .map((row) => row.slice(1).map(Number));

export const cpu_percent = defineFunction({
  summary: "How busy the processors are, in percent.",
  effect: "reads",
  args: { interval: optional(number("Seconds to watch for."), 0.1), per_cpu },
  async run({ interval, per_cpu }, { job }) {
    const before = processorTicks(per_cpu);
    await sleep(interval * 1000, undefined, { signal: job.signal });
    const shares = processorTicks(per_cpu).map((after, cpu) => {
      // The later columns, of guests, are counted in the first two as well.
      const spent = after.slice(0, 8).map((ticks, i) => Math.max(0, ticks - (before[cpu]?.[i] ?? 0)));
      return percent(sum(spent) - sum(spent.slice(3, 5)), sum(spent));
    });
    return per_cpu ? shares : shares[0];
  },
});

export const cpu_times = defineFunction({
  summary: "The seconds that the processors have spent in each mode.",
  effect: "reads",
  args: { per_cpu },
  run({ per_cpu }) {
    const modes = "user nice system idle iowait irq softirq steal guest guest_nice";
    const times = processorTicks(per_cpu).map((ticks) => named(modes, ticks.map(seconds)));
    return per_cpu ? times : times[0];
  },
});

export const num_cpus = defineFunction({
  summary: "How many processors are online.",
  effect: "reads",
  args: {},
  run: () => processorTicks(true).length,
});

export const virtual_memory = defineFunction({
  summary: "The use of memory, in bytes.",
  effect: "reads",
  args: {},
  run() {
    const size = bytesIn(procFields("meminfo"));
    const [total, available, free, buffers] = [
      size("MemTotal"),
      size("MemAvailable"),
      size("MemFree"),
      size("Buffers"),
    ];
    const cached = size("Cached") + size("SReclaimable");
    const unused = free + cached + buffers;
    return {
      total,
      available,
      percent: percent(total - available, total),
      used: total - (unused > total ? free : unused),
      free,
      active: size("Active"),
      inactive: size("Inactive"),
      buffers,
      cached,
      shared: size("Shmem"),
      slab: size("Slab"),
    };
  },
});

export const total_physical_memory = defineFunction({
  summary: "The machine's memory, in bytes.",
  effect: "reads",
  args: {},
  run: () => bytesIn(procFields("meminfo"))("MemTotal"),
});

export const swap_memory = defineFunction({
  summary: "The use of swap space, in bytes.",
  effect: "reads",
  args: {},
  run() {
    const size = bytesIn(procFields("meminfo"));
    const [total, free] = [size("SwapTotal"), size("SwapFree")];
    const moved = (name: string): number =>
      Number(procRows("vmstat").find(([one]) => one === name)?.[1] ?? 0) * PAGE_BYTES;
    const used = total - free;
    return { total, used, free, percent: percent(used, total), sin: moved("pswpin"), sout: moved("pswpout") };
  },
});

function usageOf(path: string): Record<string, Data> {
  existing(path);
  const { blocks, bfree, bavail, bsize } = fs.statfsSync(path);
  const [used, free] = [(blocks - bfree) * bsize, bavail * bsize];
  return { total: blocks * bsize, used, free, percent: percent(used, used + free) };
}

function partitions(all: boolean): { device: string; mountpoint: string; fstype: string; opts: string }[] {
  const onDisks = ["zfs", ...procRows("filesystems").flatMap((row) => (row.length === 1 ? row : []))];
  return activeMounts()
    .filter(({ fstype }) => all || onDisks.includes(fstype))
    .map((one) => ({ device: one.device, mountpoint: one.point, fstype: one.fstype, opts: shownOptions(one).join() }));
}

const all = optional(flag("Include file systems that are on no disk."), false);

export const disk_usage = defineFunction({
  summary: "The use of a file system, in bytes.",
  effect: "reads",
  args: { path: text("A path on it.") },
  run: ({ path }) => usageOf(path),
});

export const disk_partitions = defineFunction({
  summary: "The mounted file systems.",
  effect: "reads",
  args: { all },
  run: ({ all }) => partitions(all),
});

export const disk_partition_usage = defineFunction({
  summary: "The mounted file systems, with their use.",
  effect: "reads",
  args: { all },
  run: ({ all }) =>
    partitions(all).map((one) => ({ ...one, ...(fs.existsSync(one.mountpoint) ? usageOf(one.mountpoint) : {}) })),
});

export const boot_time = defineFunction({
  summary: "When the machine started, in seconds since 1970.",
  effect: "reads",
  args: { time_format: optional(text("A format of `strftime`, to get a text instead.")) },
  run: ({ time_format }) => (time_format ? formatDate(time_format, new Date(bootTime() * 1000)) : bootTime()),
});

/** Sums each named column over the rows. */
function totals(columns: string, rows: readonly string[][]): Record<string, number | undefined> {
  const sums = columns.split(/\s+/).map((_, i) => sum(rows.map((row) => Number(row[i]))));
  return named(columns, sums);
}

export const network_io_counters = defineFunction({
  summary: "What network interfaces have sent and received. False if there is no such interface.",
  effect: "reads",
  args: { interface: optional(text("One interface. By default, the sum of all.")) },
  run(args) {
    const rows = [...interfaceCounters()].flatMap(([name, row]) => ((args.interface ?? name) === name ? [row] : []));
    const columns = "bytes_recv packets_recv errin dropin _ _ _ _ bytes_sent packets_sent errout dropout";
    return rows.length > 0 && totals(columns, rows);
  },
});

export const disk_io_counters = defineFunction({
  summary: "What disks have read and written. False if there is no such device.",
  effect: "reads",
  args: { device: optional(text("One disk or partition, such as sda. By default, the sum of all disks.")) },
  run({ device }) {
    const isWanted = (name = ""): boolean => (device ? name === device : fs.existsSync(`/sys/block/${name}`));
    const rows = procRows("diskstats").filter((row) => isWanted(row[2]));
    const columns = `_ _ _ read_count read_merged_count read_bytes read_time
      write_count write_merged_count write_bytes write_time _ busy_time`;
    const { read_bytes = 0, write_bytes = 0, ...others } = totals(columns, rows);
    const bytes = { read_bytes: read_bytes * SECTOR_BYTES, write_bytes: write_bytes * SECTOR_BYTES };
    return (!device || rows.length > 0) && { ...others, ...bytes };
  },
});
