// What a permission list comes to on the fleet. No answer of it depends on what a hidden minion is called, or holds.
import type { Target } from "../../shared/functions/fleet.ts";
import type { Regexes } from "../../shared/targeting/matcher.ts";
import { type Candidate, compileTarget, type Matcher, TargetError } from "../../shared/targeting/target.ts";
import { targetingOptions } from "../../shared/targeting/targeting.options.ts";
import { str } from "../../shared/values/repr.ts";
import { asList } from "../../shared/values/value.ts";
import type { KnownMinion } from "../keys/keys.ts";
import type { Master } from "../services.ts";
import type { Permissions } from "./permissions.ts";
import { NotAllowed } from "./refusals.ts";

export const wordsOf = ({ expression }: Target): string[] => asList(expression).flatMap((one) => str(one).split(/\s+/));

/** With these, a pillar can be guessed a letter at a time. */
function hasPillarPattern(target: Target): boolean {
  if (target.type === "compound") return wordsOf(target).some((word) => /^J.?@|^I.?@.*[*?[]/s.test(word));
  return target.type === "pillar_pcre" || (target.type === "pillar" && /[*?[]/.test(str(target.expression)));
}

const readsData = (matcher: Matcher | undefined): boolean =>
  matcher !== undefined && (matcher.needsGrains || matcher.needsPillar || matcher.needsLabels);

export class Scope {
  readonly limited: boolean;
  readonly #compiled = new Map<string, Matcher | undefined>();

  constructor(
    private readonly master: Master,
    readonly permissions: Permissions,
    /** Slow targets of one asker take turns. */
    readonly asker: string,
  ) {
    this.limited = permissions.limits.length > 0;
  }

  /** Whether any function may be run on the master itself, from which nothing can be kept. */
  get isRoot(): boolean {
    return !this.limited && this.permissions.mayCall("runner", "salt.cmd", "all");
  }

  #compile(target: Target, regexes?: Regexes): Matcher {
    const { nodegroups } = targetingOptions.read(this.master.config);
    try {
      return compileTarget(target, { nodegroups, delimiter: target.delimiter, regexes });
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      // The nearest nodegroup may be one of hidden minions.
      throw new TargetError(error.message.replace(/(There is no nodegroup '.*'\.) Did you mean.*/s, "$1"));
    }
  }

  /** Whether a user's target reads nothing but ids. Its regular expressions are not even compiled here. */
  goesByName(target: Target): boolean {
    return !readsData(this.#compile(target, () => ({ match: () => false })));
  }

  #ruleFor(expression: string): Matcher | undefined {
    try {
      if (!this.#compiled.has(expression))
        this.#compiled.set(expression, this.#compile({ expression, type: "compound" }));
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      this.#compiled.set(expression, undefined);
    }
    return this.#compiled.get(expression);
  }

  /** A rule covers no minion whose data it needs and the master lacks: `not G@role:db` must not take in a new `db2`. */
  covers(targets: readonly string[], minion: Candidate): boolean {
    return targets.some((expression) => {
      const rule = this.#ruleFor(expression);
      if (!rule || (rule.needsGrains && !minion.grains) || (rule.needsPillar && !minion.pillar)) return false;
      return !(rule.needsLabels && !minion.labels) && rule(minion);
    });
  }

  shows(minion: Candidate): boolean {
    return !this.limited || this.covers(this.permissions.limits, minion);
  }

  /** An id with no accepted key is judged by itself alone. Limits that go by id need no look-up at all. */
  async candidates(ids: readonly string[]): Promise<Candidate[]> {
    const looksUp = this.permissions.limits.some((expression) => readsData(this.#ruleFor(expression)));
    return Promise.all(ids.map(async (id) => (looksUp && (await this.master.minions.get(id))) || { id }));
  }

  async sees(id: string): Promise<boolean> {
    return (await this.seen([id], String)).length > 0;
  }

  async seen<T>(items: readonly T[], idOf: (item: T) => string): Promise<T[]> {
    const shown = (await this.candidates(items.map(idOf))).map((one) => this.shows(one));
    return items.filter((_, index) => shown[index]);
  }

  async list(): Promise<KnownMinion[]> {
    return (await this.master.minions.list()).filter((minion) => this.shows(minion));
  }

  async get(id: string): Promise<KnownMinion | undefined> {
    const minion = await this.master.minions.get(id);
    return minion && this.shows(minion) ? minion : undefined;
  }

  /** The target is never tried on a hidden minion. */
  async resolve(target: Target): Promise<string[]> {
    if (hasPillarPattern(target)) await this.#requirePillar();
    if (!this.limited) return this.master.minions.resolve(target, this.asker);
    return this.select(target, await this.list());
  }

  select(target: Target, candidates: readonly Candidate[]): Promise<string[]> {
    // For the error of a faulty one.
    this.goesByName(target);
    return this.master.minions.select(target, candidates, this.asker);
  }

  async #requirePillar(): Promise<void> {
    const readable = this.permissions.targetsFor("pillar.items", "all");
    if (readable.includes("*") || this.permissions.mayCall("runner", "cache.pillar", "all")) return;
    if ((await this.list()).every((minion) => this.covers(readable, minion))) return;
    throw new NotAllowed("A pillar target with a pattern needs the permission for pillar.items. Give an exact value.");
  }
}
