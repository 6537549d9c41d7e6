// Tells a loop from a busy fleet. Many events are no loop; a reaction that is among its own causes may be one.

import { reactionOf } from "../../shared/functions/reacting.ts";
import type { Master } from "../services.ts";
import type { Chain, Reaction, Wanted } from "./reaction.ts";
import { reactorOptions } from "./reactor.options.ts";
import type { ReactionRecords } from "./records.ts";

const WINDOW_MS = 10 * 60_000;

export interface Verdict {
  readonly chain: Chain;
  /** Whether it makes a call that its source has made earlier in the chain. */
  readonly isRepeat: boolean;
  /** Why it must not act. */
  readonly braked?: string;
  /** False if another reaction was braked for the same reason a short while ago. */
  readonly isNews?: boolean;
}

export class Brake {
  #window = { start: performance.now(), counts: new Map<string, number>() };

  constructor(
    private readonly master: Pick<Master, "config">,
    private readonly records: ReactionRecords,
  ) {}

  async judge(reaction: Reaction, wanted: readonly Wanted[]): Promise<Verdict> {
    const { id, source, event } = reaction;
    const cause = event.replay || !wanted.length ? undefined : reactionOf(event.user);
    const before = (cause && (await this.records.planOf(cause))?.chain) || { root: id, calls: [] };
    const own = wanted.map(({ kind, call }) => `${source} ${kind}.${call.function}`);
    const chain = { root: before.root, calls: [...new Set([...before.calls, ...own])] };
    const isRepeat = own.some((call) => before.calls.includes(call));
    if (isRepeat) return { chain, isRepeat, ...(await this.#againstLoops(source, chain)) };
    // That an event has a cause is its minion's claim, so it counts towards a flood all the same.
    return { chain, isRepeat, ...(wanted.length > 0 && this.#againstFloods(reaction)) };
  }

  /** Repeats are counted over the whole chain, so a loop that branches is stopped as soon as a straight one. */
  async #againstLoops(source: string, { root }: Chain): Promise<Partial<Verdict>> {
    const limit = reactorOptions.read(this.master.config).reactor_loop_limit;
    if (limit <= 0 || (await this.records.repeatsIn(root)) < limit) return {};
    const braked =
      `A reaction loop was braked: ${source} has set itself off again ${limit} times since reaction ${root}. ` +
      "Narrow its tag or add a condition to it; if that is meant, raise reactor_loop_limit.";
    return { braked, isNews: this.#count(root) === 1 };
  }

  /** A loop that passes through a beacon, a script or a restart leaves no trail, and shows only by its rate. */
  #againstFloods({ source, event: { tag, sender, replay } }: Reaction): Partial<Verdict> {
    const limit = reactorOptions.read(this.master.config).reactor_rate_limit;
    if (limit <= 0 || !sender || replay || tag.startsWith("salt/job/")) return {};
    const count = this.#count(`${sender}/${source}`);
    if (count <= limit) return {};
    const braked =
      `A flood or a reaction loop was braked: ${sender} has set ${source} off ${limit} times within ten minutes. ` +
      "If that is meant, raise reactor_rate_limit.";
    return { braked, isNews: count === limit + 1 };
  }

  #count(key: string): number {
    const now = performance.now();
    if (now - this.#window.start > WINDOW_MS) this.#window = { start: now, counts: new Map() };
    const count = (this.#window.counts.get(key) ?? 0) + 1;
    this.#window.counts.set(key, count);
    return count;
  }
}
