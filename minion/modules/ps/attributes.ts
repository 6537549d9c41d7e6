// What `ps.proc_info` and `ps.top` tell of a process, under the names that Python's psutil gives it.
import os from "node:os";
import { named, wordsOf } from "../../../shared/functions/tool.ts";
import { type Data, float, type Value } from "../../../shared/values/value.ts";
import { bootTime, bytesIn, counter, procFields, TICKS_PER_SECOND } from "../status/proc.ts";
import type { Process } from "./process.ts";

export const seconds = (ticks: number): Value => float(ticks / TICKS_PER_SECOND);

export const startOf = (one: Process): Value => seconds(bootTime() * TICKS_PER_SECOND + one.stat(22));

export function timesOf(one: Process): Record<string, Data> {
  const ticks = [14, 15, 16, 17, 42].map((field) => one.stat(field));
  return named("user system children_user children_system iowait", ticks.map(seconds));
}

export function memoryOf(one: Process): Record<string, number> {
  const size = bytesIn(one.fields);
  const [shared, data] = [size("RssFile") + size("RssShmem"), size("VmData") + size("VmStk")];
  // Linux has not counted `lib` and `dirty` since 2.6.
  return { rss: size("VmRSS"), vms: size("VmSize"), shared, text: size("VmExe"), lib: 0, data, dirty: 0 };
}

const ids = (one: Process, field: string): Value[] =>
  wordsOf(one.fields.get(field) ?? "")
    .slice(0, 3)
    .map(counter);

function inputAndOutput({ pid }: Process): Data {
  const fields = procFields(`${pid}/io`);
  const names = wordsOf("syscr syscw read_bytes write_bytes rchar wchar");
  return fields.size ? names.map((name) => counter(fields.get(name))) : null;
}

function allowedProcessors(one: Process): number[] {
  return (one.fields.get("Cpus_allowed_list") ?? "").split(",").flatMap((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
}

const variable = (entry: string): [string, string] => [entry.split("=")[0] ?? "", entry.replace(/^[^=]*=/, "")];

export const ATTRIBUTES = {
  pid: (one) => one.pid,
  ppid: (one) => one.stat(4),
  name: (one) => one.name,
  cmdline: (one) => one.cmdline,
  exe: (one) => one.link("exe") ?? null,
  cwd: (one) => one.link("cwd") ?? null,
  status: (one) => one.status,
  username: (one) => one.user,
  uids: (one) => ids(one, "Uid"),
  gids: (one) => ids(one, "Gid"),
  nice: (one) => one.stat(19),
  create_time: startOf,
  num_threads: (one) => one.stat(20),
  num_fds: (one) => one.descriptors.length,
  num_ctx_switches: (one) => ["", "non"].map((kind) => counter(one.fields.get(`${kind}voluntary_ctxt_switches`))),
  cpu_num: (one) => one.stat(39),
  cpu_affinity: allowedProcessors,
  cpu_times: (one) => Object.values(timesOf(one)),
  memory_info: (one) => Object.values(memoryOf(one)),
  memory_percent: (one) => float((100 * bytesIn(one.fields)("VmRSS")) / os.totalmem()),
  io_counters: inputAndOutput,
  environ: (one) => new Map(one.strings("environ").map(variable)),
} satisfies Record<string, (one: Process) => Data>;

export type Attribute = keyof typeof ATTRIBUTES;
