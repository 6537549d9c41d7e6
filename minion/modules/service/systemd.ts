import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { ExecResult } from "../../../shared/host/exec.ts";
import { statOf } from "../file/paths.ts";
import {
  type Action,
  hasScript,
  isBootedWithSystemd,
  namesIn,
  type Service,
  type ServiceManager,
  scriptNames,
  sorted,
} from "./manager.ts";

const UNIT = /\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)$/;
const UNIT_FOLDERS = ["/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"].map((top) => `${top}/systemd/system`);

const unitOf = (service: string): string => (UNIT.test(service) ? service : `${service}.service`);
const serviceOf = (unit: string): string => unit.replace(/\.service$/, "");

export class Systemd implements ServiceManager {
  readonly name = "systemd";
  readonly offline: boolean;

  /** With `root`, only the files below it are read and changed. */
  constructor(
    private readonly context: Context,
    private readonly root = "",
  ) {
    this.offline = root !== "" || !isBootedWithSystemd();
  }

  #run(words: string[], check = true): Promise<ExecResult> {
    return this.context.exec(["systemctl", ...(this.root ? [`--root=${this.root}`] : []), ...words], { check });
  }

  #insistOnline(): void {
    if (this.offline) throw new UserError("systemd is not running here.");
  }

  #hasFile(service: string): boolean {
    const names = [unitOf(service), unitOf(service).replace(/@.*\./, "@.")];
    const isIn = (folder: string): boolean => names.some((name) => statOf(path.join(this.root, folder, name), false));
    return UNIT_FOLDERS.some(isIn) || hasScript(service, this.root);
  }

  async properties(service: string, only: string[] = []): Promise<Map<string, string>> {
    this.#insistOnline();
    const { stdout } = await this.#run(["show", ...only.map((name) => `--property=${name}`), unitOf(service)]);
    return new Map([...stdout.matchAll(/^(\w+)=(.*)$/gm)].map(([, name = "", value = ""]) => [name, value]));
  }

  async #loaded(service: string): Promise<Omit<Service, "enabled">> {
    // A template such as getty@ is only a file: systemd knows its instances.
    if (this.offline || unitOf(service).includes("@.")) return { exists: this.#hasFile(service), running: false };
    const unit = await this.properties(service, ["LoadState", "ActiveState", "NeedDaemonReload"]);
    const isKnown = unit.get("LoadState") !== "not-found";
    const exists = isKnown || this.#hasFile(service);
    const running = ["active", "reloading", "refreshing"].includes(unit.get("ActiveState") ?? "");
    return { exists, running, stale: unit.get("NeedDaemonReload") === "yes" || exists !== isKnown };
  }

  async look(service: string): Promise<Service> {
    const { status, stdout } = await this.#run(["is-enabled", unitOf(service)], false);
    const fixed = /^(static|indirect|generated|transient)$/m.test(stdout);
    return { ...(await this.#loaded(service)), enabled: status === 0, fixed };
  }

  async mainPid(service: string): Promise<number | undefined> {
    return Number((await this.properties(service, ["MainPID"])).get("MainPID")) || undefined;
  }

  async reloadUnits(): Promise<void> {
    this.#insistOnline();
    await this.#run(["daemon-reload"]);
  }

  async act(action: Action, service: string, noBlock = false): Promise<void> {
    this.#insistOnline();
    if ((await this.#loaded(service)).stale) await this.reloadUnits();
    // systemd's restart is a stop and a start, in one job that outlives a minion that restarts itself.
    const verb = action === "full-restart" ? "restart" : action;
    await this.#run([...(noBlock ? ["--no-block"] : []), verb, unitOf(service)]);
  }

  async setEnabled(service: string, enabled: boolean): Promise<void> {
    await this.#run([enabled ? "enable" : "disable", unitOf(service)]);
  }

  isMasked(service: string, runtime: boolean): boolean {
    const link = path.join(this.root, runtime ? "/run" : "/etc", "systemd/system", unitOf(service));
    return statOf(link, false)?.isSymbolicLink() === true && fs.readlinkSync(link) === "/dev/null";
  }

  async setMasked(service: string, masked: boolean, runtime: boolean): Promise<void> {
    if (this.isMasked(service, runtime) === masked) return;
    await this.#run([masked ? "mask" : "unmask", ...(runtime ? ["--runtime"] : []), unitOf(service)]);
  }

  async list(which: "all" | "enabled" | "disabled" | "running" | "static"): Promise<string[]> {
    if (which === "all") {
      const units = UNIT_FOLDERS.flatMap((folder) => namesIn(this.root + folder)).filter((name) => UNIT.test(name));
      return sorted([...units.map(serviceOf), ...scriptNames(this.root)]);
    }
    if (which === "running") this.#insistOnline();
    const [verb, column] = which === "running" ? ["list-units", 3] : ["list-unit-files", 1];
    const { stdout } = await this.#run([verb, "--full", "--plain", "--no-legend", "--no-pager"]);
    const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/));
    const names = rows.filter((row) => row[column] === which).map(([unit = ""]) => serviceOf(unit));
    if (which === "running" || which === "static") return sorted(names);
    // The unit that systemd makes of an init script is listed as "generated", whether or not it is enabled.
    for (const script of scriptNames(this.root)) {
      if (rows.some(([unit, state]) => unit === unitOf(script) && state !== "generated")) continue;
      if ((await this.look(script)).enabled === (which === "enabled")) names.push(script);
    }
    return sorted(names);
  }
}
