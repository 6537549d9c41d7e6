// One real master, and a crowd of simulated minions in this process that speak the real protocol over TLS.
// Usage, after a build: npm run crowd -- [COUNT]      It needs `ulimit -n` above COUNT.
import { setTimeout as sleep } from "node:timers/promises";
import { retryDelay } from "../../minion/daemon/link.ts";
import { coreGrains } from "../../minion/grains/load.ts";
import { loadConfig } from "../../shared/config/load.ts";
import { dial } from "../../shared/protocol/dial.ts";
import { type TO_MASTER, TO_MINION } from "../../shared/protocol/messages.ts";
import { type Ask, asker, serve } from "../../shared/protocol/methods.ts";
import type { Dict } from "../../shared/values/value.ts";
import { FleetSite } from "../support/fleet-site.ts";
import { newIdentity } from "../support/identity.ts";
import { median, memoryMiB } from "./measure.ts";

/** As a real minion's default. */
const LONGEST_RETRY_MS = 10_000;
/** Real minions each have a processor. These share one, so only this many may be in a handshake at once. */
const DIALLING_AT_ONCE = 200;
const LIMIT_MS = 300_000;
const PINGS = 3;

class Crowd {
  joined = 0;
  #dialling = 0;
  readonly #queue: (() => void)[] = [];

  constructor(
    private readonly port: number,
    private readonly grains: Dict,
  ) {}

  async #inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.#dialling >= DIALLING_AT_ONCE) await new Promise<void>((resolve) => this.#queue.push(resolve));
    else this.#dialling++;
    return work().finally(() => {
      const next = this.#queue.shift();
      if (next) next();
      else this.#dialling--;
    });
  }

  /** Answers every job with True, and dials again whenever its link ends. */
  async live(id: string): Promise<never> {
    const identity = newIdentity(id);
    let ask: Ask<typeof TO_MASTER>;
    const dispatch = serve(TO_MINION, {
      accepted() {},
      rotated() {},
      cancel: () => false,
      job({ jid }) {
        setImmediate(() => ask("result", { jid, value: true, retcode: 0 }).catch(() => {}));
        return "started";
      },
    });
    const join = async () => {
      const { peer, hello } = await dial({ host: "127.0.0.1", port: this.port, trust() {}, dispatch });
      try {
        await hello(identity);
        ask = asker(peer);
        await ask("introduce", { process: "only", grains: new Map([...this.grains, ["id", id]]) });
        await ask("reconcile", { ledger: "only", jobs: [] });
        return peer;
      } catch (error) {
        peer.close();
        throw error;
      }
    };
    for (let failures = 0; ; await sleep(retryDelay(failures++, LONGEST_RETRY_MS))) {
      const peer = await this.#inTurn(join).catch(() => undefined);
      if (!peer) continue;
      this.joined++;
      await peer.closed;
      this.joined--;
      failures = 0;
    }
  }
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export async function main([given = "10000"]: string[]): Promise<void> {
  const count = Number(given);
  const files = { "pillar/top.sls": "base: {'*': [own]}\n", "pillar/own.sls": "name: {{ grains.id }}\n" };
  const fleet = await new FleetSite({ files, masterOptions: { auto_accept: true } }).up();
  const config = loadConfig("minion", { directory: fleet.masterless().path("etc"), groups: [] });
  const crowd = new Crowd(fleet.port, coreGrains(config));
  const show = (what: string, figure: number, unit: string) =>
    console.log(`${what.padEnd(34)}${figure.toFixed(1).padStart(8)} ${unit}`);

  async function reach(wanted: number): Promise<void> {
    for (const deadline = Date.now() + LIMIT_MS; crowd.joined !== wanted; await sleep(100)) {
      if (Date.now() > deadline) throw new Error(`${crowd.joined} minions are joined, not ${wanted}.\n${fleet.logs()}`);
    }
  }

  async function ping(): Promise<void> {
    const answers = await fleet.json("salt '*' test.ping --static --out=json");
    const good = Object.values(answers).filter((answer) => answer === true).length;
    if (good !== count) throw new Error(`${good} of ${count} minions answered.`);
  }

  for (let i = 0; i < count; i++) void crowd.live(`minion${i}`);
  show(`${count} join for the first time`, await seconds(() => reach(count)), "s");
  const pings: number[] = [];
  while (pings.length < PINGS) pings.push(await seconds(ping));
  show(`a ping of all, median of ${PINGS}`, median(pings), "s");
  show("the master with its workers, PSS", memoryMiB(fleet.pid("master")), "MiB");
  await fleet.kill("master");
  await reach(0);
  show("all back after kill -9 and a start", await seconds(() => fleet.start("master").then(() => reach(count))), "s");
  await ping();
  process.exit(0);
}
