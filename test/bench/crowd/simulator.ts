// One process of simulated minions, which speak the real protocol over TLS. crowd.ts starts it and hears its tally.
import { setTimeout as sleep } from "node:timers/promises";
import { retryDelay } from "../../../minion/daemon/link.ts";
import { remoteFiles } from "../../../minion/daemon/remote-files.ts";
import { coreGrains } from "../../../minion/grains/load.ts";
import { loadConfig } from "../../../shared/config/load.ts";
import { type Dialled, dial, type Identity } from "../../../shared/protocol/dial.ts";
import { type JobMessage, type TO_MASTER, TO_MINION } from "../../../shared/protocol/messages.ts";
import { type Ask, asker, serve } from "../../../shared/protocol/methods.ts";
import type { Peer } from "../../../shared/protocol/peer.ts";
import type { Dict, Value } from "../../../shared/values/value.ts";
import { newIdentity } from "../../support/identity.ts";
import { convergedResult, fetchTree } from "./tree.ts";
import { VICES } from "./vices.ts";

export interface Plan {
  readonly port: number;
  readonly localAddress: string;
  /** Of a minion's configuration, for its grains. */
  readonly directory: string;
  readonly first: number;
  readonly count: number;
  /** Real minions each have a processor. These share one, so only this many may be in a handshake at once. */
  readonly dialling: number;
}

export interface Tally {
  joined: number;
  /** Links that ended after they had joined. */
  dropped: number;
}

/** As a real minion's default. */
const LONGEST_RETRY_MS = 10_000;
const TALLY_MS = 100;

type AskMaster = Ask<typeof TO_MASTER>;

/** The requests of a real highstate, through the real file client. Nothing is rendered or written. */
async function highstate(ask: AskMaster, grains: Dict): Promise<Value> {
  const pillar = await ask("pillar", { grains });
  await fetchTree(remoteFiles(ask, ""));
  return convergedResult(String(pillar.get("owner")));
}

class Simulator {
  readonly tally: Tally = { joined: 0, dropped: 0 };
  #dialling = 0;
  readonly #queue: (() => void)[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly grains: Dict,
  ) {}

  async #inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.#dialling >= this.plan.dialling) await new Promise<void>((resolve) => this.#queue.push(resolve));
    else this.#dialling++;
    return work().finally(() => {
      const next = this.#queue.shift();
      if (next) next();
      else this.#dialling--;
    });
  }

  async #work({ jid, call }: JobMessage, link: Dialled, number: number): Promise<void> {
    const ask: AskMaster = asker(link.peer);
    const answer = call.function === "state.apply" ? highstate(ask, this.#grainsOf(number)) : Promise.resolve(true);
    const outcome = await answer.then(
      (value) => ({ value, retcode: 0 }),
      (error) => ({ value: String(error), retcode: 1 }),
    );
    await ask("result", { jid, ...outcome });
    if (call.function === "crowd.redial") link.peer.close();
    if (call.function !== "crowd.misbehave") return;
    const vices = Object.values(VICES);
    await vices[number % vices.length]?.(link, AbortSignal.timeout(Number(call.args[0]) * 1000));
  }

  #grainsOf(number: number): Dict {
    return new Map([...this.grains, ["id", `minion${number}`]]);
  }

  async #join(number: number, identity: Identity): Promise<Peer> {
    const dispatch = serve(TO_MINION, {
      accepted() {},
      rotated() {},
      cancel: () => false,
      job: (job) => {
        setImmediate(() => this.#work(job, link, number).catch(() => {}));
        return "started";
      },
    });
    const { port, localAddress } = this.plan;
    const link = await dial({ host: "127.0.0.1", port, localAddress, trust() {}, dispatch });
    try {
      await link.hello(identity);
      const ask: AskMaster = asker(link.peer);
      await ask("introduce", { process: "only", grains: this.#grainsOf(number) });
      await ask("reconcile", { ledger: "only", jobs: [] });
      return link.peer;
    } catch (error) {
      link.peer.close();
      throw error;
    }
  }

  /** Answers every job but a highstate with True, and dials again whenever its link ends. */
  async live(number: number): Promise<never> {
    const identity = newIdentity(`minion${number}`);
    for (let failures = 0; ; await sleep(retryDelay(failures++, LONGEST_RETRY_MS))) {
      const peer = await this.#inTurn(() => this.#join(number, identity)).catch(() => undefined);
      if (!peer) continue;
      this.tally.joined++;
      await peer.closed;
      this.tally.joined--;
      this.tally.dropped++;
      failures = 0;
    }
  }
}

export function main([text = ""]: string[]): void {
  const plan: Plan = JSON.parse(text);
  const simulator = new Simulator(plan, coreGrains(loadConfig("minion", { directory: plan.directory, groups: [] })));
  for (let i = 0; i < plan.count; i++) void simulator.live(plan.first + i);
  setInterval(() => process.send?.(simulator.tally), TALLY_MS);
  process.once("disconnect", () => process.exit());
}
