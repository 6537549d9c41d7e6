import fs from "node:fs";
import os from "node:os";
import { optional, rest, text } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { linesOf, named, rowsOf, toolOutput, wordsOf } from "../../../shared/functions/tool.ts";
import { which } from "../../../shared/host/exec.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { compileRegex } from "../../../shared/values/regex.ts";
import { str } from "../../../shared/values/repr.ts";
import { formatDate } from "../../../shared/values/strftime.ts";
import { asList, type Data, type Dict, float, isDict, type Value } from "../../../shared/values/value.ts";
import { attempt, textOf } from "../../grains/system.ts";
import { activeMounts } from "../mount/active.ts";
import { allProcesses } from "../ps/process.ts";
import { counter, interfaceCounters, procFields, procRows } from "./proc.ts";

const reading = (summary: string, read: (context: Context) => Data | Promise<Data>): FunctionDefinition =>
  defineFunction({ summary, effect: "reads", args: {}, run: (_, context) => read(context) });

export const uptime = reading(
  "How long the machine has been up, and how many users are logged in.",
  async (context) => {
    const seconds = Math.floor(Number(procRows("uptime")[0]?.[0]));
    const since = new Date(Date.now() - seconds * 1000);
    return {
      seconds,
      since_iso: since.toISOString().replace("Z", "000"),
      since_t: Math.floor(since.getTime() / 1000),
      days: Math.floor(seconds / 86_400),
      time: `${Math.floor(seconds / 3600) % 24}:${Math.floor(seconds / 60) % 60}`,
      users: which("who") && linesOf(await toolOutput(context, ["who"])).length,
    };
  },
);

export const loadavg = reading("The load, averaged over 1, 5 and 15 minutes.", () =>
  named("1-min 5-min 15-min", os.loadavg().map(float)),
);

function statRow([name = "", ...words]: string[]): [string, Data] {
  const counters = words.map(counter);
  const [total, ...each] = counters;
  if (name === "cpu") return [name, named("user nice system idle iowait irq softirq steal", counters)];
  if (name === "intr") return [name, { total, irqs: each }];
  return [name, name === "softirq" ? { total, softirqs: each } : total];
}

export const cpustats = reading("The counters of /proc/stat.", () => new Map(procRows("stat").map(statRow)));

export const meminfo = reading(
  "The lines of /proc/meminfo, each with its `value` and `unit`.",
  () => new Map([...procFields("meminfo")].map(([name, size]) => [name, named("value unit", wordsOf(size))])),
);

export const cpuinfo = reading(
  "What /proc/cpuinfo says of the last processor.",
  () => new Map([...procFields("cpuinfo")].map(([name, value]) => [name, name === "flags" ? wordsOf(value) : value])),
);

const DISK_COLUMNS = `major minor device reads_issued reads_merged sectors_read ms_spent_reading writes_completed
  writes_merged sectors_written ms_spent_writing io_in_progress ms_spent_in_io weighted_ms_spent_in_io`;

export const diskstats = reading(
  "Each block device's counters.",
  () => new Map(procRows("diskstats").map((row) => [row[2] ?? "", named(DISK_COLUMNS, row.map(counter))])),
);

export const diskusage = defineFunction({
  summary: "The `available` and `total` bytes of file systems.",
  effect: "reads",
  args: { args: rest(text("Paths, and globs of file system types. By default, all that is mounted.")) },
  run({ args }) {
    const types = args.length ? args.filter((one) => !one.startsWith("/")) : ["*"];
    const mounted = activeMounts().filter(({ fstype }) => types.some((type) => fnmatch(fstype, type)));
    const paths = [...args.filter((one) => one.startsWith("/")), ...mounted.map(({ point }) => point)];
    const sizes = (path: string): Data => {
      const found = attempt(() => fs.statfsSync(path));
      return { available: found ? found.bavail * found.bsize : null, total: found ? found.blocks * found.bsize : null };
    };
    return new Map(paths.filter((path) => fs.existsSync(path)).map((path) => [path, sizes(path)]));
  },
});

export const vmstats = reading(
  "The counters of /proc/vmstat.",
  () => new Map(procRows("vmstat").map(([name = "", value]) => [name, counter(value)])),
);

export const nproc = reading("How many processors the minion may use.", () => os.availableParallelism());

export const netstats = reading("The counters of /proc/net/netstat.", () => {
  const rows = procRows("net/netstat");
  const tables = rows.flatMap(([title = "", ...columns], i): [string, Data][] =>
    i % 2 ? [] : [[title.slice(0, -1), named(columns.join(" "), rows[i + 1]?.slice(1).map(counter) ?? [])]],
  );
  return new Map(tables);
});

const INTERFACE_COLUMNS = `iface rx_bytes rx_packets rx_errs rx_drop rx_fifo rx_frame rx_compressed rx_multicast
  tx_bytes tx_packets tx_errs tx_drop tx_fifo tx_colls tx_carrier tx_compressed`;

export const netdev = reading("Each network interface's counters.", () => {
  const rows = [...interfaceCounters()];
  return new Map(rows.map(([name, row]) => [name, named(INTERFACE_COLUMNS, [name, ...row.map(counter)])]));
});

export const w = reading("Who is logged in, and what they run.", async (context) => {
  const [titles = [], ...rows] = rowsOf(await toolOutput(context, ["w"])).slice(1);
  // Whether `w` shows where a user came from depends on how it was built.
  const columns = ["user", "tty", ...(titles.includes("FROM") ? ["_"] : []), "login", "idle", "jcpu", "pcpu"];
  return rows.map((row) => ({ ...named(columns.join(" "), row), what: row.slice(columns.length).join(" ") }));
});

export const version = reading("The kernel's version line.", () => textOf("/proc/version"));

export const procs = reading(
  "Each process's `user` and `cmd`, by its id.",
  () => new Map(allProcesses().map((one) => [String(one.pid), { user: one.user, cmd: one.title }])),
);

export const pid = defineFunction({
  summary: "The ids of the processes that match, one a line.",
  effect: "reads",
  args: { sig: text("A regular expression, looked for in each process's user and command line.") },
  run({ sig }) {
    const pattern = compileRegex(sig);
    const found = allProcesses().filter((one) => pattern.search(one.title) || pattern.search(one.user));
    return found.flatMap((one) => (one.pid === process.pid ? [] : one.pid)).join("\n");
  },
});

export const time = defineFunction({
  summary: "The minion's local time.",
  effect: "reads",
  args: { format: optional(text("A format of `strftime`."), "%A, %d. %B %Y %I:%M%p") },
  run: ({ format }) => formatDate(format),
});

export const all_status = reading("Most of this module's readings at once.", async (context) => {
  const parts = wordsOf("cpuinfo cpustats diskstats diskusage loadavg meminfo netdev netstats uptime vmstats w");
  const all: Dict = new Map();
  for (const part of parts) all.set(part, await call(context, `status.${part}`));
  return all;
});

export const custom = reading("The readings that options such as `status.meminfo.custom` list.", async (context) => {
  const chosen = new Map<Value, Value>();
  for (const [option, names] of (await call(context, "config.dot_vals", ["status"])) as Dict) {
    const source = /^(status\.(?!custom\.)\w+)\.custom$/.exec(str(option))?.[1];
    const readings = source && (await call(context, source));
    if (isDict(readings)) for (const name of asList(names)) chosen.set(name, readings.get(name) ?? "UNKNOWN");
  }
  return chosen;
});
