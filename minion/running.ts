// The jobs that are running on this machine: one small file each, which counts only while its process lives.
import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../shared/config/config.ts";
import { codeOf } from "../shared/errors.ts";
import type { Signature } from "../shared/functions/bind.ts";
import type { Call } from "../shared/functions/fleet.ts";
import { argumentList, maskCall } from "../shared/functions/secrets.ts";
import { parseJson, toJson } from "../shared/values/json.ts";
import { type Dict, isDict, type Value } from "../shared/values/value.ts";
import { attempt, namesIn, textOf } from "./grains/system.ts";

export interface Running {
  readonly jid: string;
  readonly pid: number;
  /** As `saltutil.running` shows it. */
  readonly shown: Dict;
}

/** Sent to a job's process: finish the current state, and start no other. */
export const STOP_SIGNAL = "SIGUSR2";

export const socketFile = (config: Config): string => path.join(ownFolder(config, "run"), "minion.sock");

const folderOf = (config: Config): string => `${ownFolder(config, "data")}/running`;
export const jidFileName = (jid: string): string => encodeURIComponent(jid).replaceAll(".", "%2E");
const fileOf = (config: Config, jid: string): string => `${folderOf(config)}/${jidFileName(jid)}`;

/** The fields of /proc/PID/stat from the state on. */
const statOf = (pid: number | string): string[] =>
  (attempt(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "").replace(/^.*\) /s, "").split(" ");

let boot: string | undefined;
export const bootId = (): string => (boot ??= textOf("/proc/sys/kernel/random/boot_id"));

/** Tells a process from a later one with the same number. Undefined once it has ended. */
function birthOf(pid: number): string | undefined {
  const stat = statOf(pid);
  return stat[0] === "Z" || stat[19] === undefined ? undefined : `${bootId()} ${stat[19]}`;
}

/** What `saltutil.running` shows of a call. */
export const shownCall = (call: Call, definition: Signature | undefined): { fun: string; arg: Value[] } => ({
  fun: call.function,
  arg: argumentList(maskCall(call, definition)),
});

export function noteRunning(config: Config, jid: string, pid: number, fields: Dict): void {
  const text = toJson(
    new Map(fields)
      .set("jid", jid)
      .set("pid", pid)
      .set("birth", birthOf(pid) ?? null),
  );
  const write = (): void => fs.writeFileSync(fileOf(config, jid), text, { mode: 0o600 });
  try {
    write();
  } catch {
    fs.mkdirSync(folderOf(config), { recursive: true, mode: 0o700 });
    write();
  }
}

export function forgetRunning(config: Config, jid: string): void {
  attempt(() => fs.unlinkSync(fileOf(config, jid)));
}

export function findRunning(config: Config, jid: string): Running | undefined {
  const shown = attempt(() => parseJson(textOf(fileOf(config, jid))));
  if (!isDict(shown)) return undefined;
  const pid = Number(shown.get("pid"));
  const birth = birthOf(pid);
  if (birth && birth === shown.get("birth")) return shown.delete("birth") ? { jid, pid, shown } : undefined;
  forgetRunning(config, jid);
  return undefined;
}

export const listRunning = (config: Config): Running[] =>
  namesIn(folderOf(config)).flatMap((name) => findRunning(config, decodeURIComponent(name)) ?? []);

/** False if the process has gone. */
export function sendSignal(pid: number, signal: NodeJS.Signals | number): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false;
    throw error;
  }
}

/** Kills a job's process and the commands that it is running, which have process groups of their own. */
export function killWithDescendants(pid: number): boolean {
  if (!sendSignal(pid, "SIGSTOP")) return false;
  const parents = namesIn("/proc").flatMap((name) =>
    /^\d+$/.test(name) ? [[Number(name), Number(statOf(name)[1])]] : [],
  );
  const family = new Set([pid]);
  for (const member of family) {
    for (const [child = 0, parent] of parents) if (parent === member && child !== process.pid) family.add(child);
  }
  for (const member of family) sendSignal(member, "SIGKILL");
  return true;
}
