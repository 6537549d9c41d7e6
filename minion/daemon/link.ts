// The daemon's link to its master, made again for ever.
import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../../package.json";
import type { Config } from "../../shared/config/config.ts";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { type JobMessage, type TO_MASTER, TO_MINION } from "../../shared/protocol/messages.ts";
import { type Ask, asker, serve } from "../../shared/protocol/methods.ts";
import { LinkClosedError, type Peer, WENT_SILENT } from "../../shared/protocol/peer.ts";
import { linkOptions } from "../minion.options.ts";
import { dropToken } from "./identity.ts";
import { ONCE_ONLY, PATIENCE_MS } from "./local.ts";
import { describeStatus, greetMaster, type Search } from "./masters.ts";
import { trustMaster } from "./pin.ts";

export type AskMaster = Ask<typeof TO_MASTER>;

export interface LinkUser {
  /** Called on each new link, before anything else is sent. */
  settle(ask: AskMaster): Promise<void>;
  job(job: JobMessage, isExpired: boolean): Promise<"started" | "expired">;
  cancel(jid: string, force: boolean): boolean;
}

const FIRST_RETRY_MS = 50;
/** A link that ends sooner than this does not earn quick retries, so that two daemons with one key cannot spin. */
const STEADY_MS = 2000;

/** Doubles up to a limit. The jitter spreads out a fleet whose master has just come back. */
export const retryDelay = (failures: number, limitMs: number, chance = Math.random()): number =>
  Math.min(FIRST_RETRY_MS * 2 ** failures, Math.max(limitMs, FIRST_RETRY_MS)) * (0.5 + chance / 2);

export class MasterLink {
  readonly #closing = new AbortController();
  readonly #waiting = new Set<(peer: Peer) => void>();
  #peer?: Peer;
  #isSettled = false;
  #complaint?: string;
  /** What the last link teaches about the next. */
  #lesson: Pick<Search, "last" | "redial"> = {};

  constructor(
    private readonly config: Config,
    private readonly log: Logger,
  ) {}

  get isUp(): boolean {
    return this.#isSettled && this.#peer?.isOpen === true;
  }

  /** Asks the master, waiting for a link if there is none, and again on the next link if this one ends first. */
  async request(method: string, params: unknown, patienceMs = PATIENCE_MS): Promise<unknown> {
    for (;;) {
      try {
        return await (this.isUp && this.#peer ? this.#peer : await this.#next(patienceMs)).request(method, params);
      } catch (error) {
        if (!(error instanceof LinkClosedError) || ONCE_ONLY.includes(method)) throw error;
      }
    }
  }

  /** For what the master must get. It also asks again for as long as the master fails, as on a full disk. */
  async deliver(method: string, params: unknown): Promise<unknown> {
    const { signal } = this.#closing;
    const limitMs = linkOptions.read(this.config).acceptance_wait_time * 1000;
    for (let failures = 0; ; failures++) {
      try {
        return await this.request(method, params, Number.POSITIVE_INFINITY);
      } catch (error) {
        if (error instanceof UserError || signal.aborted) throw error;
        if (!failures)
          this.log.warning(`The master did not take a result, which is offered again: ${messageOf(error)}`);
        await sleep(retryDelay(failures, limitMs), undefined, { signal });
      }
    }
  }

  async keepUp(user: LinkUser): Promise<void> {
    const { signal } = this.#closing;
    const limitMs = linkOptions.read(this.config).acceptance_wait_time * 1000;
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        if ((await this.#session(user)) > STEADY_MS) failures = 0;
      } catch (error) {
        this.#complain(messageOf(error));
      }
      this.#isSettled = false;
      this.#peer?.close();
      await sleep(retryDelay(failures, limitMs), undefined, { signal }).catch(() => {});
    }
  }

  close(): void {
    this.#closing.abort();
    this.#peer?.close("the minion is stopping");
  }

  #next(patienceMs: number): Promise<Peer> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.#waiting.delete(take);
        reject(new UserError(`The master has been away for ${patienceMs / 1000} s. ${this.#complaint ?? ""}`.trim()));
      };
      const timer = Number.isFinite(patienceMs) ? setTimeout(giveUp, patienceMs).unref() : undefined;
      const take = (peer: Peer): void => {
        clearTimeout(timer);
        resolve(peer);
      };
      this.#waiting.add(take);
    });
  }

  /** The same trouble is logged once, however long it lasts. */
  #complain(message: string): void {
    if (this.#closing.signal.aborted) return;
    (message === this.#complaint ? this.log.debug : this.log.warning)(message);
    this.#complaint = message;
  }

  /** Gives how long the link lasted. */
  async #session(user: LinkUser): Promise<number> {
    let onAccepted = (): void => {};
    const accepted = new Promise<void>((resolve) => {
      onAccepted = resolve;
    });
    const dispatch = serve(TO_MINION, {
      accepted: () => onAccepted(),
      rotated: ({ fingerprint, earlier }) => trustMaster(this.config, fingerprint, [earlier]),
      job: (job) => user.job(job, greeted.peer.remoteNow() > job.startBy),
      cancel: ({ jid, force }) => user.cancel(jid, force),
    });
    const onFault = (error: unknown, method: string): void => this.log.error(`${method}: ${(error as Error)?.stack}`);
    const greeted = await greetMaster(this.config, { dispatch, onFault, ...this.#lesson });
    const { peer, name, status } = greeted;
    const began = performance.now();
    this.#peer = peer;
    // Not after a restart: a whole fleet is then in the master's queue, and must not join it twice.
    void peer.closed.then((reason) => (this.#lesson = { last: name, redial: reason === WENT_SILENT }));
    if (this.#closing.signal.aborted) return 0;
    if (status !== "accepted") {
      this.#complain(describeStatus(greeted));
      if (status === "pending") await Promise.race([accepted, peer.closed]);
      if (status !== "pending" || !peer.isOpen) return performance.now() - began;
      dropToken(this.config);
    }
    const { release } = greeted;
    if (release && release.localeCompare(version, "en", { numeric: true }) < 0) {
      this.log.warning(
        `This minion (${version}) is newer than its master (${release}). Upgrade the master: it may lack what this minion asks for.`,
      );
    }
    await user.settle(asker(peer));
    (this.#complaint ? this.log.warning : this.log.info)(`Connected to the master ${name}.`);
    [this.#isSettled, this.#complaint] = [true, undefined];
    for (const take of this.#waiting) take(peer);
    this.#waiting.clear();
    this.#complain(`Lost the master ${name}: ${await peer.closed}.`);
    return performance.now() - began;
  }
}
