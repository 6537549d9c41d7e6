// The timers of one entry. Intervals go by the steady clock, and all else by the wall clock.
import { messageOf } from "../errors.ts";
import type { Call } from "../functions/fleet.ts";
import type { Logger } from "../host/log.ts";
import { type Calendar, type Entry, reasonToSkip } from "./entry.ts";

/** A turn is taken by storing `time` as the job's last, unless the last one is above `from` and not above `to`. */
export interface Claim {
  readonly time: number;
  readonly from: number;
  readonly to: number;
  /** Neither a restart nor a jump of the clock can bring this turn again. Only another daemon could take it too. */
  readonly isSteady: boolean;
}

export interface ScheduleHost {
  readonly log: Logger;
  /** False if the turn was taken before. */
  claim(name: string, claim: Claim): boolean | Promise<boolean>;
  /** How many of this job have not ended. */
  running(name: string): number | Promise<number>;
  /** The job counts as running from this call on. */
  start(entry: Entry, call: Call): void;
}

export interface JobStatus {
  next?: number;
  lastRun?: number;
  skipReason?: string;
  error?: string;
}

const MINUTE_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A `when` or `once` that is noticed later than this has been missed. */
const LATE_MS = 5 * MINUTE_MS;
/** A last turn that lies further ahead than this was stored by a wrong clock, and must not silence the job for years. */
const WRONG_CLOCK_MS = 7 * 24 * 60 * MINUTE_MS;
const REPLACEABLE = ["in_skip_range", "not_in_range", "skip_explicit"];

const calendarClaim = (time: number): Claim => ({ time, from: time - 1, to: time + WRONG_CLOCK_MS, isSteady: false });

/** Masters count their intervals from different starts, so a turn stands for most of the period before it. */
function steadyClaim(periodMs: number): Claim {
  const time = Date.now();
  return { time, from: time - Math.round(periodMs * 0.9), to: time + Math.round(periodMs), isSteady: true };
}

export class TimedJob {
  readonly #status: JobStatus = {};
  /** Each with the time that is left. */
  readonly #timers = new Map<NodeJS.Timeout, () => number>();
  #isClosed = false;
  #owesRun = false;
  #claiming = 0;

  constructor(
    readonly entry: Entry,
    private readonly host: ScheduleHost,
    /** Runs in place of a turn that a range skips. */
    private readonly skipFunction?: string,
  ) {}

  get status(): JobStatus {
    const left = [...this.#timers.values()].map((leftMs) => leftMs());
    return { ...this.#status, next: left.length ? Date.now() + Math.min(...left) : undefined };
  }

  begin(isFirst: boolean): void {
    const { periodMs, calendars, options } = this.entry;
    if (periodMs) this.#repeat(periodMs, performance.now());
    for (const calendar of calendars) this.#follow(calendar, Date.now());
    if (isFirst && options.run_on_start)
      void this.#take(this.entry.call, steadyClaim(Math.min(periodMs ?? MINUTE_MS, MINUTE_MS)));
  }

  close(): void {
    this.#isClosed = true;
    for (const timer of this.#timers.keys()) clearTimeout(timer);
    this.#timers.clear();
  }

  /** Whatever the time is. False if too many of it are running. */
  async runNow(call = this.entry.call): Promise<boolean> {
    const { name, options } = this.entry;
    if (options.jid_include && (await this.host.running(name)) >= options.maxrunning) {
      this.#skip("maxrunning");
      return false;
    }
    this.host.start(this.entry, call);
    Object.assign(this.#status, { lastRun: Date.now(), skipReason: undefined, error: undefined });
    return true;
  }

  #skip(reason: string): void {
    this.#status.skipReason = reason;
    this.host.log.info(`The scheduled job '${this.entry.name}' skips a turn: ${reason}.`);
  }

  #splay(): number {
    const [least, most] = this.entry.splayMs;
    return least + Math.round(Math.random() * (most - least));
  }

  #wait(leftMs: () => number, lookEveryMs: number, then: () => void): void {
    const look = (): void => {
      this.#timers.delete(timer);
      if (leftMs() > 0) this.#wait(leftMs, lookEveryMs, then);
      else then();
    };
    const timer = setTimeout(look, Math.max(0, Math.min(leftMs(), lookEveryMs)));
    this.#timers.set(timer, leftMs);
  }

  /** Timers do not notice when the clock is set, so this looks at it every minute. */
  #at(time: number, then: () => void): void {
    this.#wait(() => time - Date.now(), MINUTE_MS, then);
  }

  #repeat(periodMs: number, since: number): void {
    const due = since + periodMs + this.#splay();
    const leftMs = (): number => due - performance.now();
    this.#wait(leftMs, LONGEST_TIMER_MS, () => {
      // A little lateness does not add up, and turns that a stall passed over are not made up for.
      this.#repeat(periodMs, -leftMs() < periodMs / 20 ? due : performance.now());
      if (!this.#claiming) this.#turn(steadyClaim(periodMs));
    });
  }

  #follow(calendar: Calendar, after: number): void {
    const turn = calendar.next(after);
    if (turn === undefined) return;
    const due = turn + this.#splay();
    const wasWrong = (): boolean => after - Date.now() > WRONG_CLOCK_MS;
    const leftMs = (): number => (wasWrong() ? 0 : due - Date.now());
    this.#wait(leftMs, MINUTE_MS, () => {
      this.#follow(calendar, Date.now());
      if (wasWrong()) return;
      if (calendar.catchesUp || Date.now() - due <= LATE_MS) this.#turn(calendarClaim(turn));
      else this.#skip("missed");
    });
  }

  #turn(claim: Claim): void {
    const { call, skipRange, options } = this.entry;
    const reason = reasonToSkip(this.entry, claim.time, Date.now());
    if (!reason) return void this.#take(call, claim);
    this.#skip(reason);
    if (!REPLACEABLE.includes(reason)) return;
    if (this.skipFunction) void this.#take({ ...call, function: this.skipFunction }, claim);
    const end = options.run_after_skip_range && !this.#owesRun ? skipRange?.endOf(Date.now()) : undefined;
    if (end === undefined) return;
    this.#owesRun = true;
    this.#at(end + 1000, () => {
      this.#owesRun = false;
      this.#turn(calendarClaim(end + 1000));
    });
  }

  async #take(call: Call, claim: Claim): Promise<void> {
    const { name } = this.entry;
    this.#claiming++;
    try {
      if ((await this.host.claim(name, claim)) && !this.#isClosed) await this.runNow(call);
    } catch (error) {
      this.#status.error = messageOf(error);
      this.host.log.error(`The scheduled job '${name}' was not started: ${messageOf(error)}`);
    } finally {
      this.#claiming--;
    }
  }
}
