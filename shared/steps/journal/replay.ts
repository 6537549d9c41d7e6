// The journal of a durable run: it answers from stored entries where it can, and stores what happens beyond them.
import { messageOf, UserError } from "../../errors.ts";
import { type Journal, LostError, type News, type StepOptions, sleepUntil } from "../../functions/journal.ts";
import { decode, encode } from "../../protocol/codec.ts";
import { ancestors, type Entry, pathOf } from "./entries.ts";

/** Where a journal is kept. Writes are stored in order, so that what survives a crash is a prefix of them. */
export interface Keeper {
  write(entry: Entry): void;
  erase(path: string): void;
  tell(path: string, news: News): void;
  /** Resolves when all that was written is safe from a crash of the master; with `sync`, of its machine too. */
  flush(sync: boolean): Promise<void>;
  /** Resolves when the scope at `path` holds the lock. */
  lock(name: string, path: string): Promise<void>;
  unlock(name: string, path: string): Promise<void>;
}

const outcomeOf = <T>({ outcome }: Entry): T => (outcome && decode(outcome)) as T;

const CLAIM = "/!claim ";

export class Replay {
  readonly #entries: Map<string, Entry>;
  readonly #uses = new Map<string, number>();
  /** Each claimed name, with the path of its entry. */
  readonly #claims = new Map<string, string>();
  /** The stored steps that the run has yet to come to again. */
  readonly #ahead: Set<string>;

  constructor(
    /** In the order in which they began. */
    entries: readonly Entry[],
    private readonly keeper: Keeper,
    /** Called once, when the run is back where it was cut off. */
    private onCaughtUp?: () => void,
  ) {
    this.#entries = new Map(entries.map((entry) => [entry.path, entry]));
    const finished = (path: string): boolean => (this.#entries.get(path)?.status ?? "started") !== "started";
    const paths = [...this.#entries.keys()];
    for (const path of paths) if (path.includes(CLAIM)) this.#claims.set(path.split(CLAIM)[1] ?? "", path);
    const steps = paths.filter((path) => !path.includes(CLAIM) && !ancestors(path).some(finished));
    // What is older than every unfinished step may date from before a `resume`, and lie beyond the run's place.
    const oldest = steps.findIndex((path) => !finished(path));
    this.#ahead = new Set(steps.slice(Math.max(0, oldest)));
  }

  /** The journal of a scope; of the whole run, by default. */
  at(path = ""): Journal {
    const deadline = (key: string, seconds: number): Promise<number> =>
      this.#step(pathOf(path, key), () => Date.now() + seconds * 1000, { idempotent: true });
    return {
      step: (key, work, options = {}) => this.#step(pathOf(path, key), work, options),
      scope: (key) => this.at(pathOf(path, key)),
      idOf: (key) => pathOf(path, key),
      recorded: <T>(key: string) => {
        const entry = this.#entries.get(pathOf(path, key));
        return entry?.status === "returned" ? outcomeOf<T>(entry) : undefined;
      },
      deadline,
      sleep: async (key, seconds, signal) => sleepUntil(await deadline(key, seconds), signal),
      locked: (name, work) => this.#locked(name, this.#numbered(pathOf(path, `lock ${name}`)), work),
      claim: (name) => this.#claim(name, `${path}${CLAIM}${name}`),
      unclaim: (name) => this.#unclaim(name, `${path}${CLAIM}${name}`),
      tell: (news) => {
        // What was said on the way to where the run was cut off is not said twice.
        if (news.kind !== "line" || !this.#ahead.size) this.keeper.tell(path, news);
      },
    };
  }

  #numbered(path: string): string {
    const use = (this.#uses.get(path) ?? 0) + 1;
    this.#uses.set(path, use);
    return use === 1 ? path : `${path}#${use}`;
  }

  #write(entry: Entry): void {
    this.#entries.set(entry.path, entry);
    this.keeper.write(entry);
  }

  #arrive(path: string): void {
    this.#ahead.delete(path);
    if (this.#entries.has(path) && this.#ahead.size > 0) return;
    this.#ahead.clear();
    this.onCaughtUp?.();
    this.onCaughtUp = undefined;
  }

  async #step<T>(key: string, work: (inner: Journal) => T | Promise<T>, options: StepOptions<T>): Promise<T> {
    const path = this.#numbered(key);
    const stored = this.#entries.get(path);
    this.#arrive(path);
    if (stored?.status === "returned") return outcomeOf<T>(stored);
    if (stored?.status === "threw") throw new UserError(outcomeOf<string>(stored));
    if (stored && !options.idempotent) throw new LostError();
    const { lasting = false, prepares } = options;
    const entry = { path, again: true, lasting, ...(prepares?.length ? { prepares } : {}) };
    if (!stored) this.#write({ ...entry, status: "started" });
    if (!options.idempotent) await this.keeper.flush(true);
    try {
      const outcome = await work(this.at(path));
      this.#write({ ...entry, status: "returned", outcome: encode(outcome), again: options.again?.(outcome) ?? false });
      return outcome;
    } catch (error) {
      this.#write({ ...entry, status: "threw", outcome: encode(messageOf(error)) });
      throw error;
    } finally {
      // Until its outcome is stored, a crash would make it a lost one.
      if (!options.idempotent) await this.keeper.flush(false);
    }
  }

  async #locked<T>(name: string, path: string, work: (inner: Journal) => Promise<T>): Promise<T> {
    await this.keeper.lock(name, path);
    try {
      return await work(this.at(path));
    } finally {
      await this.keeper.unlock(name, path);
    }
  }

  #claim(name: string, path: string): boolean {
    if (this.#claims.has(name)) return this.#claims.get(name) === path;
    this.#claims.set(name, path);
    this.#write({ path, status: "returned", again: false, lasting: false });
    return true;
  }

  #unclaim(name: string, path: string): void {
    if (this.#claims.get(name) !== path) return;
    this.#claims.delete(name);
    this.#entries.delete(path);
    this.keeper.erase(path);
  }
}
