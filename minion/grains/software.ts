// The kernel, the init system, and the process that Saltern runs in.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { version } from "../../package.json";
import { which } from "../../shared/host/exec.ts";
import { attempt, type Grains, type Remembered, textOf } from "./system.ts";

/** Formulas choose package names by it, so a machine with no Python has the version that Salt 3006 brings along. */
const BUNDLED_PYTHON = "3.10.0";

const INIT_PROGRAMS = ["systemd", "upstart", "runit", "supervisord", "dumb-init", "tini", "busybox"];

function initSystem(): string {
  if (fs.existsSync("/run/systemd/system")) return "systemd";
  const name = path.basename(textOf("/proc/1/cmdline").split("\0")[0] ?? "");
  if (INIT_PROGRAMS.includes(name)) return name;
  if (name === "my_init") return "runit";
  return /^(openrc-)?init\b/.test(name) ? "sysvinit" : "unknown";
}

function systemdGrain(remembered: Remembered): Grains | undefined {
  const systemctl = which("systemctl", "");
  if (!systemctl) return undefined;
  const [first = "", features = ""] = remembered.outputOf(systemctl, "--version").split("\n");
  return { version: first.split(" ")[1] ?? "", features };
}

function selinuxGrain(): Grains | undefined {
  const mode = textOf("/sys/fs/selinux/enforce");
  if (!mode && !which("selinuxenabled", "")) return undefined;
  return { enabled: mode !== "", enforced: mode === "" ? "Disabled" : mode === "1" ? "Enforcing" : "Permissive" };
}

function pythonGrains(remembered: Remembered): Grains {
  const python = which("python3", "/usr/bin") ?? which("python3");
  const found = python && /\d+\.\d+\.\d+/.exec(remembered.outputOf(python, "--version"))?.[0];
  return { pythonexecutable: python, pythonversion: [...(found || BUNDLED_PYTHON).split(".").map(Number), "final", 0] };
}

function localeGrain(): Grains {
  const [language, encoding = "UTF-8"] = (process.env.LC_ALL || process.env.LANG || "C").split(".");
  // Asking Date for the zone's name would load the locale data, which takes longer than all other grains.
  const zone = process.env.TZ || attempt(() => fs.readlinkSync("/etc/localtime")) || "UTC";
  const timezone = zone.replace(/^.*zoneinfo\//, "").replace(/^Etc\//, "");
  return { defaultlanguage: language, defaultencoding: encoding, detectedencoding: encoding.toLowerCase(), timezone };
}

function processGrains(): Grains {
  const gid = process.getgid?.();
  const searchPath = process.env.PATH ?? "";
  return {
    pid: process.pid,
    uid: process.getuid?.(),
    gid,
    username: attempt(() => os.userInfo().username),
    groupname: new RegExp(`^([^:\\n]+):[^:\\n]*:${gid}:`, "m").exec(textOf("/etc/group"))?.[1],
    cwd: attempt(process.cwd),
    path: searchPath,
    systempath: searchPath.split(":"),
    shell: process.env.SHELL || "/bin/sh",
    locale_info: localeGrain(),
  };
}

export const VERSION_GRAINS = { saltversion: "3006.0", saltversioninfo: [3006, 0], saltern_version: version };

export function softwareGrains(remembered: Remembered): Grains {
  const parameters = textOf("/proc/cmdline").match(/(?:[^\s"]|"[^"]*")+/g) ?? [];
  return {
    kernel: os.type(),
    nodename: os.hostname(),
    kernelrelease: os.release(),
    kernelversion: os.version(),
    kernelparams: parameters.map((one) => [
      one.replace(/=.*/, ""),
      /=(.*)/.exec(one)?.[1]?.replaceAll('"', "") ?? null,
    ]),
    cpuarch: os.machine(),
    machine_id: textOf("/etc/machine-id") || textOf("/var/lib/dbus/machine-id") || undefined,
    init: initSystem(),
    systemd: systemdGrain(remembered),
    selinux: selinuxGrain(),
    ps: "ps -efHww",
    ...VERSION_GRAINS,
    ...pythonGrains(remembered),
    ...processGrains(),
  };
}
