// A site with a master, `boss`, and minions: real processes on loopback. Tests get one from fleet.ts.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { claimPort } from "./ports.ts";
import { type Options, QUIET, ROOTS, Site, type SiteOptions, signalIfThere } from "./site.ts";
import { storeOption } from "./stores.ts";

const START_LIMIT_MS = 120_000;

export interface FleetOptions extends SiteOptions {
  /** Ids, or each id with its static grains. */
  readonly minions?: readonly string[] | Readonly<Record<string, Options>>;
  readonly masterOptions?: Options;
  /** For every minion. One minion's own go in the file `minions/ID/minion.d/x.conf`. */
  readonly minionOptions?: Options;
}

export interface NewMinion {
  readonly grains?: Options;
  /** With `id` among them, the minion's id differs from its name here. */
  readonly options?: Options;
  /** False starts it and no more. By default its key is accepted, and it has answered. */
  readonly accept?: boolean;
  /** The words that start it, in place of `salt-minion`. */
  readonly command?: readonly string[];
}

const hasEnded = (child: ChildProcess): boolean => child.exitCode !== null || child.signalCode !== null;

export const folderOfMaster = (name: string): string => (name === "master" ? "etc" : `masters/${name}`);

/** A daemon's name is `master`, `master2` and so on, or a minion's id. Its output is in `NAME.log`. */
export class FleetSite extends Site {
  port = 0;
  readonly #daemons = new Map<string, ChildProcess>();
  readonly #commands = new Map<string, readonly string[] | undefined>();
  readonly #names = new Set<string>();

  constructor(private readonly options: FleetOptions = {}) {
    super(options);
  }

  /** Starts all, accepts the keys, and waits until every minion answers. */
  async up(): Promise<this> {
    const { minions = [], masterOptions } = this.options;
    this.port = await claimPort();
    this.configure("etc/master", {
      id: "boss",
      root_dir: "@ROOT@/run",
      interface: "127.0.0.1",
      publish_port: await claimPort(),
      ret_port: this.port,
      fileserver_list_cache_time: 0,
      timeout: 30,
      ...QUIET,
      ...ROOTS,
      ...(await storeOption(this.root)),
      ...masterOptions,
    });
    await this.start("master");
    const all: [string, Options][] = Array.isArray(minions) ? minions.map((id) => [id, {}]) : Object.entries(minions);
    for (const [id, grains] of all) await this.addMinion(id, { grains, accept: false });
    if (all.length) await this.accept(all.map(([id]) => id));
    return this;
  }

  async addMinion(id: string, { grains = {}, options, accept = true, command }: NewMinion = {}): Promise<void> {
    this.#commands.set(id, command);
    this.configure(`minions/${id}/minion`, {
      id,
      root_dir: `@ROOT@/minions/${id}/run`,
      master: "127.0.0.1",
      master_port: this.port,
      acceptance_wait_time: 1,
      ...QUIET,
      ...this.options.minionOptions,
      ...options,
    });
    this.configure(`minions/${id}/grains`, grains);
    await this.start(id);
    if (accept) await this.accept([id]);
  }

  /** Waits for these minions to ask, accepts their keys, and waits until they answer. */
  async accept(ids: readonly string[]): Promise<void> {
    await this.#until("salt-key -L --out=json", (said) => ids.every((id) => said.includes(JSON.stringify(id))));
    await this.sh(`salt-key -y -a '${ids.join(",")}'`);
    await this.answering(ids);
  }

  /** Waits until these minions answer, as after a restart of theirs or of the master. */
  async answering(ids: readonly string[]): Promise<void> {
    const ping = `salt -L '${ids.join(",")}' test.ping -t 3 --static --out=json`;
    await this.#until(ping, (said) => ids.every((id) => said.includes(`${JSON.stringify(id)}: true`)));
  }

  /** Starts a daemon, or starts it again. The master is waited for; for a minion there is `answering`. Proxies share `etc`. */
  async start(name: string, proxyCommand?: readonly string[]): Promise<void> {
    const isMaster = /^master\d*$/.test(name);
    const [command, folder] = isMaster ? ["salt-master", folderOfMaster(name)] : ["salt-minion", `minions/${name}`];
    const log = fs.openSync(this.path(`${name}.log`), "a");
    const [program = command, ...words] = proxyCommand ?? this.#commands.get(name) ?? [];
    const child = spawn(program, [...words, "-c", this.path(proxyCommand ? "etc" : folder)], {
      env: this.env,
      detached: true,
      stdio: ["ignore", log, log],
    });
    fs.closeSync(log);
    this.#daemons.set(name, child);
    this.#names.add(name);
    await once(child, "spawn");
    if (isMaster)
      await this.#until(`salt -c ${folder} '*' --preview-target --out=json`, (said) => said.startsWith("["));
  }

  pid(name: string): number {
    const pid = this.#daemons.get(name)?.pid;
    if (!pid) throw new Error(`${name} is not running.`);
    return pid;
  }

  /** Signals the daemon alone, not its children, and waits for it to end. */
  async stop(name: string, signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const child = this.#daemons.get(name);
    this.#daemons.delete(name);
    if (!child || hasEnded(child)) return;
    child.kill(signal);
    await once(child, "exit");
  }

  kill(name: string): Promise<void> {
    return this.stop(name, "SIGKILL");
  }

  /** The end of every daemon's output. */
  logs(): string {
    return [...this.#names].map((name) => `--- ${name}.log\n${this.read(`${name}.log`).slice(-4000)}`).join("\n");
  }

  async #until(command: string, holds: (stdout: string) => boolean): Promise<void> {
    for (const deadline = Date.now() + START_LIMIT_MS; ; await sleep(50)) {
      const { stdout, stderr } = await this.sh(command);
      if (holds(stdout)) return;
      const [ended] = [...this.#daemons].find(([, child]) => child.exitCode !== null) ?? [];
      if (ended) throw new Error(`${ended} has ended.\n${this.logs()}`);
      if (Date.now() > deadline) throw new Error(`Gave up on: ${command}\n${stdout}${stderr}\n${this.logs()}`);
    }
  }

  override close(): void {
    for (const child of this.#daemons.values()) if (!hasEnded(child)) signalIfThere(child.pid && -child.pid, "SIGKILL");
    super.close();
  }
}
