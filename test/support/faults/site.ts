// A master and two minions in a throw-away machine. Each has a small disk and a clock of its own.
import { type Machine, startMachine } from "../machine.ts";
import { until } from "../scratch.ts";
import { type Options, QUIET } from "../site.ts";

export const MINIONS = ["web1", "web2"];
export const DAEMONS = ["master", ...MINIONS];
export const HEALTH_PORT = 9506;

/** Each minion dials an address of its own, so that a firewall can tell their links apart. */
export const addressOf = (minion: string): string => `127.0.1.${MINIONS.indexOf(minion) + 1}`;

/** Only the wall clock is shifted, as when a real one is set. */
const clockOf = (name: string): string =>
  `LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1) FAKETIME_TIMESTAMP_FILE=/tmp/clock/${name} ` +
  "FAKETIME_CACHE_DURATION=1 FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_FORCE_MONOTONIC_FIX=0";

export interface Setup {
  readonly files: Readonly<Record<string, string>>;
  readonly master: Options;
  readonly minion: Options;
}

/** All that a daemon writes is on /disk/NAME, its standard error too. */
export class FaultSite {
  /** How often each daemon has been started. */
  readonly starts = new Map<string, number>();

  private constructor(readonly machine: Machine) {}

  static async open(): Promise<FaultSite> {
    return new FaultSite(await startMachine());
  }

  async up({ files, master, minion }: Setup): Promise<void> {
    const { sh, write } = this.machine;
    for (const [name, text] of Object.entries(files)) await write(name, text, "755");
    for (const name of DAEMONS) {
      await sh(`mkdir -p /disk/${name}; mount -t tmpfs -o size=128m,mode=755 tmpfs /disk/${name}`);
      await this.setClock(name, 0);
      const [file, own] =
        name === "master"
          ? ["/etc/salt/master", { id: "boss", auto_accept: true, metrics_port: HEALTH_PORT, ...master }]
          : [`/etc/${name}/minion`, { id: name, master: addressOf(name), ...minion }];
      await write(file, JSON.stringify({ ...QUIET, root_dir: `/disk/${name}`, log_level: "info", ...own }));
      await this.start(name);
    }
    await this.answering();
  }

  async start(name: string): Promise<void> {
    const command = name === "master" ? "master serve" : `minion serve -c /etc/${name}`;
    const streams = `</dev/null >>/disk/${name}/log 2>&1`;
    await this.machine.sh(`DAEMON=${name} ${clockOf(name)} ${command} ${streams} & echo $! >/tmp/${name}.pid`);
    this.starts.set(name, (this.starts.get(name) ?? 0) + 1);
  }

  async isAlive(name: string): Promise<boolean> {
    return this.succeeds(`grep -q '^State:.[^Z]' /proc/$(cat /tmp/${name}.pid)/status`);
  }

  /** With SIGKILL. A daemon's offspring, its workers and their commands, have its name in their environment. */
  async kill(name: string, whom: "daemon" | "offspring" | "all"): Promise<void> {
    const daemon = `$(cat /tmp/${name}.pid)`;
    const all = `$(grep -lzx DAEMON=${name} /proc/[0-9]*/environ | cut -d/ -f3)`;
    const pids = { daemon, all, offspring: `$(echo "${all}" | grep -vx ${daemon})` }[whom];
    // Stopped first, so that none sees another end.
    await this.machine.run(`pids="${pids}"; kill -STOP $pids; kill -KILL $pids`);
    if (whom !== "offspring") await until(`${name} to end`, async () => !(await this.isAlive(name)));
  }

  async setClock(name: string, aheadSeconds: number): Promise<void> {
    const offset = `${aheadSeconds < 0 ? "" : "+"}${aheadSeconds}`;
    await this.machine.sh(`mkdir -p /tmp/clock; cd /tmp/clock; echo ${offset} >next; mv next ${name}`);
  }

  async succeeds(script: string): Promise<boolean> {
    return (await this.machine.run(script)).status === 0;
  }

  async lines(file: string): Promise<string[]> {
    return (await this.machine.run(`cat ${file}`)).stdout.split("\n").filter(Boolean);
  }

  async timesLogged(name: string, text: string): Promise<number> {
    return (await this.lines(`/disk/${name}/log`)).filter((line) => line.includes(text)).length;
  }

  /** The status of `/health`. */
  async health(): Promise<number> {
    const ask = `exec 3<>/dev/tcp/127.0.0.1/${HEALTH_PORT}; printf 'GET /health HTTP/1.0\\r\\n\\r\\n' >&3; head -1 <&3`;
    return Number((await this.machine.run(ask)).stdout.split(" ")[1]);
  }

  /** Waits until each minion runs a job that has an effect. */
  async answering(): Promise<void> {
    for (const id of MINIONS)
      await until(`${id} to run a job`, () => this.succeeds(`salt ${id} cmd.run /bin/true -t 3`));
  }

  async logs(): Promise<string> {
    return (
      await this.machine.run("for log in /disk/*/log; do echo --- $log; grep -av '^.INFO' $log | tail -n 25; done")
    ).stdout;
  }
}
