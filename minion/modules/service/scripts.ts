// The managers whose services are scripts in /etc/init.d: System V and OpenRC.

import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { type ExecOptions, which } from "../../../shared/host/exec.ts";
import { compileRegex } from "../../../shared/values/regex.ts";
import { type Action, hasScript, namesIn, SCRIPTS, type Service, type ServiceManager, scriptNames } from "./manager.ts";

/** A daemon must not inherit the minion's folder or variables. */
const AS_AT_BOOT: ExecOptions = {
  cwd: "/",
  cleanEnv: true,
  env: { PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", LANG: process.env.LANG },
};

function commandLine(pid: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
  } catch {
    return ""; // It has just ended.
  }
}

/** The command that asks, and what started it, may hold the pattern among their own arguments. */
function processesLike(sig: string): string[] {
  const pattern = compileRegex(sig);
  const others = namesIn("/proc").filter(
    (pid) => /^\d+$/.test(pid) && ![process.pid, process.ppid].includes(Number(pid)),
  );
  return others.filter((pid) => {
    const line = commandLine(pid);
    return line && pattern.search(line);
  });
}

/** In clock ticks since the boot. */
function startTime(pid: string): number {
  try {
    return Number(fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ")[19]);
  } catch {
    return Number.POSITIVE_INFINITY; // It has just ended.
  }
}

abstract class ScriptManager implements ServiceManager {
  abstract readonly name: string;
  constructor(protected readonly context: Context) {}

  protected abstract command(service: string, verb: string): string[];
  protected abstract enabledNames(): string[];
  abstract setEnabled(service: string, enabled: boolean): Promise<void>;

  async look(service: string, sig?: string): Promise<Service> {
    const exists = hasScript(service);
    const running = sig
      ? processesLike(sig).length > 0
      : exists && (await this.context.exec(this.command(service, "status"), AS_AT_BOOT)).status === 0;
    return { exists, running, enabled: this.enabledNames().includes(service) };
  }

  /** The oldest process that `sig` matches, since workers come and go; else what its usual pid file says. */
  async mainPid(service: string, sig?: string): Promise<number | undefined> {
    if (sig) return Number(processesLike(sig).sort((a, b) => startTime(a) - startTime(b))[0]) || undefined;
    const written = readIfThere(`/run/${service}.pid`) ?? readIfThere(`/run/${service}/${service}.pid`);
    return Number.parseInt(String(written), 10) || undefined;
  }

  async act(action: Action, service: string): Promise<void> {
    if (!hasScript(service)) throw new UserError(`There is no service ${service} in ${SCRIPTS}.`);
    for (const verb of action === "full-restart" ? ["stop", "start"] : [action]) {
      await this.context.exec(this.command(service, verb), { ...AS_AT_BOOT, check: true });
    }
  }

  async list(which: "all" | "enabled" | "disabled" | "running"): Promise<string[]> {
    const all = scriptNames();
    if (which === "all") return all;
    const enabled = this.enabledNames();
    if (which !== "running") return all.filter((name) => enabled.includes(name) === (which === "enabled"));
    const running: string[] = [];
    for (const name of all) if ((await this.look(name)).running) running.push(name);
    return running;
  }
}

export class SystemV extends ScriptManager {
  readonly name = "System V init";

  protected command(service: string, verb: string): string[] {
    return [`${SCRIPTS}/${service}`, verb];
  }

  protected enabledNames(): string[] {
    const links = [..."S2345"].flatMap((level) => namesIn(`/etc/rc${level}.d`));
    return links.flatMap((link) => /^S\d\d(.+)/.exec(link)?.[1] ?? []);
  }

  async setEnabled(service: string, enabled: boolean): Promise<void> {
    const commands = which("update-rc.d")
      ? [
          ["update-rc.d", service, "defaults"],
          ["update-rc.d", service, enabled ? "enable" : "disable"],
        ]
      : [
          ["chkconfig", "--add", service],
          ["chkconfig", service, enabled ? "on" : "off"],
        ];
    for (const command of commands) await this.context.exec(command, { check: true });
  }
}

const RUNLEVELS = "/etc/runlevels";

export class OpenRc extends ScriptManager {
  readonly name = "OpenRC";

  protected command(service: string, verb: string): string[] {
    return ["rc-service", service, verb === "force-reload" ? "restart" : verb];
  }

  protected enabledNames(): string[] {
    return namesIn(RUNLEVELS).flatMap((level) => namesIn(`${RUNLEVELS}/${level}`));
  }

  override async act(action: Action, service: string): Promise<void> {
    // OpenRC takes a service whose process died for started, and will not start it until that is forgotten.
    if (action === "start" && /crashed/.test(await this.#status(service))) {
      await this.context.exec(this.command(service, "zap"), { ...AS_AT_BOOT, check: true });
    }
    await super.act(action, service);
  }

  async #status(service: string): Promise<string> {
    const { stdout, stderr } = await this.context.exec(this.command(service, "status"), AS_AT_BOOT);
    return stdout + stderr;
  }

  async setEnabled(service: string, enabled: boolean): Promise<void> {
    const levels = namesIn(RUNLEVELS).filter((level) => namesIn(`${RUNLEVELS}/${level}`).includes(service));
    if (enabled === levels.length > 0) return;
    await this.context.exec(["rc-update", ...(enabled ? ["add", service, "default"] : ["del", service, ...levels])], {
      check: true,
    });
  }
}
