// A real master, any real minions, and the simulator's processes around them.
import { fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { exec } from "../../../master/cli/cli.control.ts";
import { connectControl } from "../../../master/control/client.ts";
import type { Control } from "../../../master/control/method.ts";
import { loadConfig } from "../../../shared/config/load.ts";
import type { Reply } from "../../../shared/functions/fleet.ts";
import { openFilesLimit } from "../../../shared/host/open-files.ts";
import type { Value } from "../../../shared/values/value.ts";
import { type FleetOptions, FleetSite } from "../../support/fleet-site.ts";
import { claimPort } from "../../support/ports.ts";
import { sum } from "../measure.ts";
import type { Plan, Tally } from "./simulator.ts";

/** Each process has its own source address, and stays below the limits on ports and on open files. */
const PER_PROCESS = Math.min(10_000, openFilesLimit() - 100);
const DIALLING_AT_ONCE = 200;
/** With no change in the number that are joined for this long, no more will come. */
const STALL_MS = 30_000;

export class Crowd {
  readonly #tallies: Tally[] = [];
  #control?: Promise<Control>;

  private constructor(
    readonly site: FleetSite,
    readonly count: number,
    private readonly metricsPort: number,
  ) {}

  /** Returns once the real daemons answer. The simulated minions, `minion0` and up, come with `arrive`. */
  static async prepare(count: number, options: FleetOptions): Promise<Crowd> {
    const metrics_port = await claimPort();
    const site = new FleetSite({
      ...options,
      masterOptions: { auto_accept: true, metrics_port, ...options.masterOptions },
    });
    await site.up();
    return new Crowd(site.masterless(), count, metrics_port);
  }

  /** Gives how many have joined: all, unless something limits them. */
  arrive(): Promise<number> {
    const { site, count } = this;
    const processes = Math.ceil(count / PER_PROCESS);
    for (let n = 0; n < processes; n++) {
      const first = n * PER_PROCESS;
      const plan: Plan = {
        ...{ port: site.port, localAddress: `127.0.0.${n + 1}`, directory: site.path("etc") },
        ...{ first, count: Math.min(PER_PROCESS, count - first), dialling: Math.ceil(DIALLING_AT_ONCE / processes) },
      };
      const child = fork("packaging/run.mjs", ["../test/bench/crowd/simulator", JSON.stringify(plan)], {
        env: site.env,
      });
      this.#tallies[n] = { joined: 0, dropped: 0 };
      child.on("message", (tally: Tally) => this.#tallies.splice(n, 1, tally));
    }
    return this.reach(count);
  }

  get joined(): number {
    return sum(this.#tallies.map(({ joined }) => joined));
  }

  get dropped(): number {
    return sum(this.#tallies.map(({ dropped }) => dropped));
  }

  /** Waits until so many are joined or their number stalls, and gives the number. */
  async reach(wanted: number): Promise<number> {
    let best = { gap: Number.POSITIVE_INFINITY, at: 0 };
    for (; this.joined !== wanted; await sleep(100)) {
      const gap = Math.abs(this.joined - wanted);
      if (gap < best.gap) best = { gap, at: Date.now() };
      else if (Date.now() - best.at > STALL_MS) break;
    }
    return this.joined;
  }

  /** The master's control socket, which costs less than a command each time. */
  control(): Promise<Control> {
    this.#control ??= connectControl(loadConfig("master", { directory: this.site.path("etc"), groups: [] }));
    return this.#control;
  }

  /** Runs a job as `salt` does. It must succeed everywhere. */
  async run(glob: string, name: string, ...args: Value[]): Promise<Reply[]> {
    const [call, replies] = [{ function: name, args, kwargs: new Map() }, [] as Reply[]];
    const request = { calls: [call], target: { expression: glob, type: "glob" }, user: "crowd" };
    await (await this.control()).call<typeof exec>("cli.exec", request, {
      onProgress: (news) => "reply" in news && replies.push(news.reply),
    });
    const bad = replies.find(({ status }) => status !== "succeeded");
    if (bad) throw new Error(`${name} on ${bad.minion}: ${bad.status}. ${bad.value}`);
    if (!replies.length) throw new Error(`No minion matches ${glob}.`);
    return replies;
  }

  async page(name: "health" | "metrics"): Promise<string> {
    const response = await fetch(`http://127.0.0.1:${this.metricsPort}/${name}`);
    return response.text();
  }

  /** The master's metrics that have no labels. */
  async metrics(): Promise<Record<string, number>> {
    const text = await this.page("metrics");
    return Object.fromEntries([...text.matchAll(/^(\w+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]));
  }
}
