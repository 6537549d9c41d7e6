// Keeps one master's lease, on a connection of its own, and knows how long the database has been in reach.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import type { SideChannel, Store } from "../store/store.ts";
import { renewMember } from "./members.ts";

export interface LeaseHolder {
  readonly id: string;
  readonly leaseMs: number;
  readonly store: Store;
  readonly side: SideChannel;
  readonly log: Logger;
  heard(): number;
  onCommit(): void;
  /** What goes with each renewal. */
  onRenewed(): Promise<void>;
  /** The lease has run out, though it is lost only once another master has seen that. */
  onCutOff(): void;
  onLost(): void;
}

const RENEWALS_PER_LEASE = 10;
/** A slower answer says too little about the database's clock. */
const PROMPT_MS = 200;

export class Lease {
  isCutOff = false;
  #clockOffset = 0;
  #steadySince = performance.now();
  #renewed = performance.now();
  #troubled = Number.NEGATIVE_INFINITY;
  #isTroubled = false;
  #isStoreAway = false;
  #timer?: NodeJS.Timeout;

  constructor(private readonly holder: LeaseHolder) {}

  /** The database's clock, in ms since the epoch. */
  now(): number {
    return performance.now() + this.#clockOffset;
  }

  /** Whether the others, too, have had the time to renew since an outage or a pause of this process. */
  get mayJudgeOthers(): boolean {
    return performance.now() - this.#steadySince > this.holder.leaseMs / 2;
  }

  /** How long ago the last outage ended; 0 during one. */
  get calmMs(): number {
    return this.#isTroubled ? 0 : performance.now() - this.#troubled;
  }

  /** Resolves after the first renewal. */
  async keep(signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => {
      clearTimeout(this.#timer);
      this.holder.side.close();
    });
    await this.#renew(signal);
    void this.#keepRenewing(signal);
  }

  /** A master that cannot write must not keep its lease, though its side channel may work. */
  storeIsAway(error: Error): void {
    this.#noteTrouble(error);
    if (this.#isStoreAway) return;
    this.#isStoreAway = true;
    const isBack = (): void => {
      this.#isStoreAway = false;
    };
    this.holder.store.read(async () => {}).then(isBack, isBack);
  }

  async #keepRenewing(signal: AbortSignal): Promise<void> {
    const { leaseMs, side } = this.holder;
    while (await sleep(leaseMs / RENEWALS_PER_LEASE, true, { signal }).catch(() => false)) {
      await this.#renew(signal).catch((error) => signal.aborted || this.#noteTrouble(error));
    }
    side.close();
  }

  async #renew(signal: AbortSignal): Promise<void> {
    const { holder } = this;
    const { id, leaseMs, side, log } = holder;
    await side.listen(holder.onCommit);
    if (this.#isStoreAway) return;
    const asked = performance.now();
    const time = await renewMember(side.db, id, leaseMs, holder.heard());
    if (signal.aborted) return;
    if (time === undefined) return holder.onLost();
    const now = performance.now();
    if (now - asked < PROMPT_MS || !this.#clockOffset) this.#clockOffset = time - asked;
    if (this.#isTroubled || now - this.#renewed > leaseMs / 2) this.#steadySince = now;
    if (this.#isTroubled) {
      log.warning("The store is back, and work goes on.");
      this.#troubled = now;
    }
    [this.#renewed, this.#isTroubled, this.isCutOff] = [now, false, false];
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#cutOff(), leaseMs);
    await holder.onRenewed();
  }

  #noteTrouble(error: unknown): void {
    if (!this.#isTroubled) this.holder.log.error(`${messageOf(error)} Work waits until it is back.`);
    this.#isTroubled = true;
  }

  #cutOff(): void {
    this.holder.log.warning("This master's lease has run out. It lets its minions go, so that they can try another.");
    [this.isCutOff, this.#isTroubled] = [true, true];
    this.holder.onCutOff();
  }
}
