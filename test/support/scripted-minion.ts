// A minion that speaks the real protocol and does only what its test tells it to.
import { onTestFinished } from "vitest";
import { type Dialled, dial, type Identity } from "../../shared/protocol/dial.ts";
import {
  type JobMessage,
  type KeyStatus,
  type TO_MASTER,
  TO_MINION,
  type Welcome,
} from "../../shared/protocol/messages.ts";
import { type Ask, asker, serve } from "../../shared/protocol/methods.ts";
import { type Dict, toDict, type Value } from "../../shared/values/value.ts";
import { newIdentity } from "./identity.ts";
import { until } from "./scratch.ts";

export { newIdentity };

export class ScriptedMinion {
  readonly identity: Identity;
  readonly jobs: JobMessage[] = [];
  readonly cancels: { jid: string; force: boolean }[] = [];
  link!: Dialled;
  ask!: Ask<typeof TO_MASTER>;
  wasAccepted = false;
  onJob: (job: JobMessage) => "started" | "expired" | Promise<"started"> = () => "started";

  constructor(id: string) {
    this.identity = newIdentity(id);
  }

  /** Opens a link to a master on loopback, and says nothing. */
  async open(port: number): Promise<this> {
    const dispatch = serve(TO_MINION, {
      accepted: () => {
        this.wasAccepted = true;
      },
      rotated() {},
      job: (job) => {
        this.jobs.push(job);
        return this.onJob(job);
      },
      cancel: (cancel) => this.cancels.push(cancel) > 0,
    });
    const link = await dial({ host: "127.0.0.1", port, trust() {}, dispatch });
    onTestFinished(() => link.peer.close());
    this.link = link;
    this.ask = asker(link.peer);
    return this;
  }

  async greet(port: number): Promise<KeyStatus> {
    return (await this.hello(port)).status;
  }

  async hello(port: number, token?: string, next?: Identity): Promise<Welcome> {
    return (await this.open(port)).link.hello({ ...this.identity, next }, token);
  }

  /** Makes an accepted link the one that gets jobs, and gives the pillar that it was sent. */
  async settle({
    process = "first",
    ledger = "first",
    jobs = [] as string[],
    grains = {},
  } = {}): Promise<Dict | undefined> {
    const { pillar } = await this.ask("introduce", { process, grains: toDict(grains) });
    await this.ask("reconcile", { ledger, jobs });
    return pillar;
  }

  async join(port: number, account?: Parameters<ScriptedMinion["settle"]>[0]): Promise<this> {
    await this.greet(port);
    await this.settle(account);
    return this;
  }

  received(jid: string): Promise<JobMessage> {
    return until(`job ${jid}`, () => this.jobs.find((job) => job.jid === jid));
  }

  answer(jid: string, value: Value, retcode = 0): Promise<void> {
    return this.ask("result", { jid, value, retcode });
  }
}
