// Processes, from /proc. One may end at any moment, so whatever cannot be read of it is empty.
import fs from "node:fs";
import path from "node:path";
import { wordsOf } from "../../../shared/functions/tool.ts";
import { userName } from "../../../shared/host/accounts.ts";
import { attempt, namesIn, textOf } from "../../grains/system.ts";
import { procFields } from "../status/proc.ts";

const STATES: Readonly<Record<string, string>> = {
  R: "running",
  S: "sleeping",
  D: "disk-sleep",
  T: "stopped",
  t: "tracing-stop",
  Z: "zombie",
  X: "dead",
  I: "idle",
  P: "parked",
  W: "waking",
};

/** The kernel cuts a process's name to this length. */
const NAME_LIMIT = 15;

export class Process {
  #fields?: Map<string, string>;

  private constructor(
    readonly pid: number,
    private readonly shortName: string,
    private readonly stats: readonly string[],
    private readonly users: Map<number, string>,
  ) {}

  /** `users` remembers names across processes, as looking one up may be slow. */
  static read(pid: number, users = new Map<number, string>()): Process | undefined {
    const [, name, stats] = /^\d+ \((.*)\) (.*)$/s.exec(textOf(`/proc/${pid}/stat`)) ?? [];
    return name === undefined ? undefined : new Process(pid, name, wordsOf(stats ?? ""), users);
  }

  /** A field of its `stat` file, by the number that proc(5) gives it. */
  stat(field: number): number {
    return Number(this.stats[field - 3] ?? 0);
  }

  /** Its `status` file. */
  get fields(): Map<string, string> {
    this.#fields ??= procFields(`${this.pid}/status`);
    return this.#fields;
  }

  /** A file of texts that each end in a zero byte. */
  strings(file: string): string[] {
    const content = attempt(() => fs.readFileSync(`/proc/${this.pid}/${file}`, "utf8"))?.replace(/\0+$/, "");
    return content ? content.split("\0") : [];
  }

  link(name: string): string | undefined {
    return attempt(() => fs.readlinkSync(`/proc/${this.pid}/${name}`));
  }

  /** What each of its descriptors leads to. */
  get descriptors(): { fd: number; target: string }[] {
    return namesIn(`/proc/${this.pid}/fd`).map((fd) => ({ fd: Number(fd), target: this.link(`fd/${fd}`) ?? "" }));
  }

  get cmdline(): string[] {
    return this.strings("cmdline");
  }

  get name(): string {
    const program = this.shortName.length < NAME_LIMIT ? "" : path.basename(this.cmdline[0] ?? "");
    return program.startsWith(this.shortName) ? program : this.shortName;
  }

  /** Its command, as `ps` shows it. */
  get title(): string {
    return this.cmdline.join(" ") || `[${this.shortName}]`;
  }

  get status(): string {
    return STATES[this.stats[0] ?? ""] ?? "?";
  }

  get user(): string {
    const uid = Number.parseInt(this.fields.get("Uid") ?? "", 10);
    if (Number.isNaN(uid)) return "";
    const name = this.users.get(uid) ?? userName(uid) ?? String(uid);
    this.users.set(uid, name);
    return name;
  }

  /** The processor time that it has used. */
  get ticks(): number {
    return this.stat(14) + this.stat(15);
  }
}

export const processIds = (): number[] =>
  namesIn("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map(Number)
    .sort((a, b) => a - b);

export function allProcesses(): Process[] {
  const users = new Map<number, string>();
  return processIds().flatMap((pid) => Process.read(pid, users) ?? []);
}
