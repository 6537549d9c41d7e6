// Slows guessing. Failures fill buckets that drain with time, and while one is full no password is looked at.
import ipaddr from "ipaddr.js";
import { Lanes } from "../../shared/host/lanes.ts";
import { TooManyTries } from "./refusals.ts";

const MOST_KEYS = 10_000;
const AT_ONCE = 8;
const MOST_WAITING = 200;

class Buckets {
  /** When each is empty again. The one that was filled longest ago comes first. */
  readonly #emptyAt = new Map<string, number>();

  constructor(
    private readonly size: number,
    private readonly dripMs: number,
  ) {}

  waitMs(key: string, now: number): number {
    return (this.#emptyAt.get(key) ?? now) - now - (this.size - 1) * this.dripMs;
  }

  fill(key: string, now: number): void {
    const emptyAt = Math.max(this.#emptyAt.get(key) ?? now, now) + this.dripMs;
    this.#emptyAt.delete(key);
    this.#emptyAt.set(key, emptyAt);
    for (const [oldest, time] of this.#emptyAt) {
      if (time > now && this.#emptyAt.size <= MOST_KEYS) break;
      this.#emptyAt.delete(oldest);
    }
  }
}

/** Whoever has one IPv6 address has a whole /64. */
function networkOf(address: string): string {
  if (!ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return parsed.kind() === "ipv4" ? parsed.toString() : parsed.toByteArray().slice(0, 8).join();
}

export class Throttle {
  /** The tightest is for a name from one address, so that a stranger cannot lock its owner out from another. */
  readonly #byBoth = new Buckets(5, 30_000);
  readonly #byName = new Buckets(50, 5000);
  readonly #byAddress = new Buckets(50, 2000);
  /** Each name with a network from which it has signed in. No failure of another name or network keeps these out. */
  readonly #proven = new Set<string>();
  readonly #lanes = new Lanes();
  #waiting = 0;

  constructor(private readonly now: () => number = () => performance.now()) {
    this.#lanes.open(AT_ONCE);
  }

  #prove(pair: string): void {
    this.#proven.delete(pair);
    this.#proven.add(pair);
    const [oldest = ""] = this.#proven;
    if (this.#proven.size > MOST_KEYS) this.#proven.delete(oldest);
  }

  /** `check` gives nothing if it fails. Those of one name take turns, so that many at once get no more guesses. */
  async attempt<T>(username: string, address: string, check: () => Promise<T | undefined>): Promise<T | undefined> {
    const [name, network] = [username.normalize("NFKC").toLowerCase(), networkOf(address)];
    const pair = `${network} ${name}`;
    const buckets = [
      [this.#byBoth, pair],
      [this.#byName, name],
      [this.#byAddress, network],
    ] as const;
    const refuseIfFull = (): void => {
      const binding = this.#proven.has(pair) ? [buckets[0]] : buckets;
      const waitMs = Math.max(...binding.map(([kind, key]) => kind.waitMs(key, this.now())));
      if (waitMs > 0) throw new TooManyTries(Math.ceil(waitMs / 1000));
    };
    const inTurn = async (): Promise<T | undefined> => {
      this.#waiting--;
      refuseIfFull();
      const result = await check();
      if (result === undefined) for (const [kind, key] of buckets) kind.fill(key, this.now());
      else this.#prove(pair);
      return result;
    };
    refuseIfFull();
    if (this.#waiting >= MOST_WAITING) throw new TooManyTries(1);
    this.#waiting++;
    return new Promise((resolve, reject) => this.#lanes.add(name, () => inTurn().then(resolve, reject)));
  }
}
