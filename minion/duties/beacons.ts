// The daemon's end of its beacons: it keeps their time and passes on their events. They look from workers, the
// built-in ones from one that they share and each custom one from its own, so that one which hangs stops no other.
import { setTimeout as sleep } from "node:timers/promises";
import { mayBeCustom } from "../../shared/custom/sources.ts";
import { messageOf, UserError } from "../../shared/errors.ts";
import { type Lease, WorkerLostError, type WorkerPool } from "../../shared/protocol/worker-pool.ts";
import { isEnabled } from "../../shared/schedule/words.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, equal, type Value } from "../../shared/values/value.ts";
import { type BeaconSettings, readSettings } from "../beacons/settings.ts";
import { killWithDescendants } from "../running.ts";
import { dutyOptions } from "./duties.options.ts";
import type { DutyHost } from "./host.ts";

const LOOK_LIMIT_MS = 120_000;
/** A beacon that failed is tried again no sooner than this. */
const RETRY_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const EVENTS_AT_ONCE = 500;

interface Seat {
  readonly lease: Promise<Lease>;
  readonly users: Set<string>;
  /** Those that the worker has. */
  grains?: Dict;
}

export class Beacons {
  readonly #known = new Map<string, { written: Value; ending: AbortController }>();
  /** By the name of a custom beacon; the built-in ones are under "". */
  readonly #seats = new Map<string, Seat>();

  constructor(
    private readonly host: DutyHost,
    private readonly pool: WorkerPool,
  ) {}

  /** A beacon that has not changed keeps what it remembers. */
  set(entries: Dict): void {
    const wanted = new Map(isEnabled(entries) ? [...entries].map(([name, written]) => [str(name), written]) : []);
    wanted.delete("enabled");
    for (const [name, { written, ending }] of this.#known) {
      if (equal(written, wanted.get(name))) continue;
      ending.abort();
      this.#known.delete(name);
      this.#leave(name);
    }
    for (const [name, written] of wanted) {
      if (this.#known.has(name)) continue;
      const ending = new AbortController();
      this.#known.set(name, { written, ending });
      this.#keep(name, written, ending.signal).catch((error) =>
        this.host.log.error(`The beacon '${name}' will not run. ${messageOf(error)}`),
      );
    }
  }

  close(): void {
    this.set(new Map());
  }

  async #keep(name: string, written: Value, signal: AbortSignal): Promise<void> {
    const { config, log } = this.host;
    const settings = readSettings(name, written);
    const periodMs = (settings.interval || dutyOptions.read(config).loop_interval) * 1000;
    for (let complaint: string | undefined; settings.enabled && !signal.aborted; ) {
      try {
        await this.#send(name, await this.#look(settings, written));
        complaint = undefined;
        if (settings.run_once) return void (signal.aborted || this.#leave(name));
      } catch (error) {
        if (!signal.aborted && complaint !== messageOf(error))
          log.error(`The beacon '${name}' failed. ${messageOf(error)}`);
        complaint = messageOf(error);
      }
      const waitMs = Math.min(Math.max(periodMs, complaint ? RETRY_MS : 10), LONGEST_TIMER_MS);
      await sleep(waitMs, undefined, { signal }).catch(() => {});
    }
  }

  /** The next look waits for this, so nothing piles up here while the master is away. */
  async #send(name: string, events: readonly Dict[]): Promise<void> {
    for (let first = 0; first < events.length; first += EVENTS_AT_ONCE)
      await this.host.tell?.("beacons.fire", { name, events: events.slice(first, first + EVENTS_AT_ONCE) }, false);
  }

  async #look({ name, module }: BeaconSettings, written: Value): Promise<Dict[]> {
    const { config, dispatch, inForce } = this.host;
    const key = mayBeCustom(config, "beacons", module, true) ? name : "";
    if (!this.#seats.get(key)?.users.has(name)) this.#leave(name);
    const seat = this.#seats.get(key) ?? { lease: this.pool.lease(dispatch), users: new Set() };
    this.#seats.set(key, seat);
    seat.users.add(name);
    const { grains, environment } = inForce();
    const request = { name, written, environment, grains: seat.grains === grains ? undefined : grains };
    seat.grains = grains;
    const late = new AbortController();
    const timer = setTimeout(
      () => late.abort(new UserError(`It took more than ${LOOK_LIMIT_MS / 1000} s.`)),
      LOOK_LIMIT_MS,
    );
    try {
      return (await (await seat.lease).request("beacon", request, { signal: late.signal })) as Dict[];
    } catch (error) {
      if (late.signal.aborted || error instanceof WorkerLostError) this.#vacate(key, seat, late.signal.aborted);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  #leave(name: string): void {
    for (const [key, seat] of this.#seats) {
      if (!seat.users.delete(name)) continue;
      if (seat.users.size) seat.lease.then((lease) => lease.notify("endBeacon", { name })).catch(() => {});
      else this.#vacate(key, seat, false);
    }
  }

  #vacate(key: string, seat: Seat, isStuck: boolean): void {
    if (this.#seats.get(key) !== seat) return;
    this.#seats.delete(key);
    const end = (lease: Lease): void => {
      if (isStuck) killWithDescendants(lease.pid);
      lease.kill();
      lease.release();
    };
    seat.lease.then(end).catch(() => {});
  }
}
