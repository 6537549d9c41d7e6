// One job on one minion, from the moment that it is stored to its verdict. It starts there at most once.

import { messageOf } from "../../shared/errors.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import type { TO_MINION } from "../../shared/protocol/messages.ts";
import { asker } from "../../shared/protocol/methods.ts";
import type { Links, Route } from "../gateway/links.ts";
import type { Directory } from "../keys/directory.ts";
import type { Flight } from "./flight.ts";

/** In seconds: the options `timeout`, `gather_job_timeout` and `reconnect_grace`. */
export interface Timing {
  readonly timeout: number;
  readonly gather: number;
  readonly grace: number;
}

export interface Surroundings {
  readonly links: Links;
  readonly minions: Pick<Directory, "hasLostLedgerSince">;
  readonly timing: Timing;
  /** True during an outage of the store and for a while after it, when silence says nothing about a minion. */
  isPaused?(): boolean;
  /** Reads what other masters have told of their minions. It waits for an outage that nobody has noticed yet. */
  catchUp?(): Promise<void>;
  /** Ends a dispatch for which no answer will come. */
  giveUp(dispatch: Dispatch, status: Exclude<Reply["status"], "succeeded">, why: string): void;
}

/** How long before the master gives up a minion must have started, so that word of it can still arrive. */
const START_MARGIN_MS = 2000;
const PAUSED_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const UNKNOWN = "The job may or may not have had its effect, and was not repeated.";

export class Dispatch {
  /** "sent" means that the minion may have it; "started", that it said so. */
  stage: "unsent" | "sent" | "started" = "unsent";
  #isRecovered = false;
  #isOver = false;
  #timer?: NodeJS.Timeout;

  constructor(
    readonly flight: Flight,
    readonly minion: string,
    private readonly around: Surroundings,
  ) {}

  get #timeoutMs(): number {
    return (this.flight.job.timeoutSeconds ?? this.around.timing.timeout) * 1000;
  }

  /** How long the minion has to say that it has started. */
  get #windowMs(): number {
    const { patient, timeoutSeconds } = this.flight.job;
    const { gather, grace } = this.around.timing;
    return Math.max(this.#timeoutMs + gather * 1000, patient && timeoutSeconds === undefined ? grace * 1000 : 0);
  }

  begin(): void {
    const link = this.around.links.serving(this.minion);
    if (link) this.#send(link);
    else this.#awaitArrival();
  }

  /** Only a minion that was here a moment ago is waited for. */
  #awaitArrival(): void {
    const { links, timing } = this.around;
    const awaited = links.awaySince(this.minion) + Math.max(timing.grace * 1000, this.#timeoutMs) - performance.now();
    const wait = Math.min(awaited, this.flight.job.patient ? this.#windowMs : this.#timeoutMs);
    this.#giveUpAfter(wait, "unreachable", "Minion did not return. [Not connected] The job was not sent to it.");
  }

  /** Takes up a dispatch that an earlier life of the master stored, and may have sent. */
  recover(): void {
    this.stage = "sent";
    this.#isRecovered = true;
    this.left();
  }

  /** The minion's link has ended. If its master has gone, the minion may take a while to notice. */
  left(hasMasterGone = false): void {
    if (this.stage === "unsent") return;
    const grace = this.flight.job.patient || this.#isRecovered || hasMasterGone ? this.around.timing.grace * 1000 : 0;
    const why = `Minion did not return. [Lost] Its connection ended and did not come back. ${UNKNOWN}`;
    this.#giveUpAfter(Math.max(grace, this.#windowMs), "lost", why);
  }

  /** The minion is back, and has said whether it has this job. */
  rejoined(link: Route, hasJob: boolean, hasNewLedger: boolean): void {
    if (this.#isOver) return;
    const { job, stop } = this.flight;
    // It may have shown its new log to another master, while this job had none.
    const hasLostLedger =
      hasNewLedger || (this.#isRecovered && this.around.minions.hasLostLedgerSince(this.minion, job.started));
    const mayHaveRun = this.stage === "started" || (this.stage === "sent" && hasLostLedger);
    if (hasJob) this.#started();
    else if (mayHaveRun && job.durable) {
      this.around.giveUp(
        this,
        "lost",
        `Minion did not return. [Lost] It came back with no record of the job. ${UNKNOWN}`,
      );
    } else if (stop) this.#giveUpCancelled();
    else if (this.#isRecovered && !job.patient && Date.now() > job.started + this.#windowMs) {
      const why = "Minion did not return. [Not connected] The master stopped before it sent the job.";
      this.around.giveUp(this, "unreachable", why);
    } else this.#send(link);
  }

  cancel(): void {
    const { jid, stop } = this.flight;
    if (this.stage === "unsent") this.#giveUpCancelled();
    else this.around.links.serving(this.minion)?.peer.notify("cancel", { jid, force: stop === "kill" });
  }

  /** The minion's key is no longer accepted. */
  revoked(): void {
    const why = "Minion did not return. Its key is not accepted.";
    if (this.stage === "unsent") this.around.giveUp(this, "unreachable", why);
    else this.around.giveUp(this, "lost", `${why} ${UNKNOWN}`);
  }

  end(): void {
    this.#isOver = true;
    this.#stopTimer();
  }

  #send(link: Route): void {
    const { jid, call, user, extra } = this.flight.job;
    const window = this.#windowMs;
    const startBy = performance.now() + window - Math.min(START_MARGIN_MS, window / 2);
    const why = `Minion did not return. [No response] It did not start the job within ${window / 1000} s.`;
    const isCurrent = (): boolean => !this.#isOver && link.peer.isOpen;
    this.stage = "sent";
    this.#giveUpAfter(window, "timed out", why);
    asker<typeof TO_MINION>(link.peer)("job", { jid, call, user, extra, startBy }).then(
      (answer) => {
        if (!isCurrent()) return;
        if (answer === "started") this.#started();
        else if (this.around.isPaused?.() && !this.flight.stop) this.#send(link);
        else this.around.giveUp(this, "timed out", why);
      },
      (error) => isCurrent() && this.around.giveUp(this, "failed", `The job could not be started: ${messageOf(error)}`),
    );
  }

  /** From here the link's heartbeats vouch for the job, however long it runs. */
  #started(): void {
    this.stage = "started";
    this.#stopTimer();
    if (this.flight.stop) this.cancel();
  }

  #giveUpCancelled(): void {
    this.around.giveUp(this, "failed", "The job was cancelled before it started here.");
  }

  #stopTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #giveUpAfter(ms: number, status: "unreachable" | "timed out" | "lost", why: string): void {
    this.#stopTimer();
    const expire = (): void => {
      if (this.#timer !== timer) return;
      if (this.around.isPaused?.()) this.#giveUpAfter(PAUSED_MS, status, why);
      // After a stall of this process, timers fire before the answers that came meanwhile are read.
      else this.#timer = setTimeout(() => this.around.giveUp(this, status, why), 1);
    };
    const onTime = (): unknown => this.around.catchUp?.().then(expire, expire) ?? expire();
    const timer = setTimeout(onTime, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
    this.#timer = timer;
  }
}
