// Whether a job may run, and on which minions.
import { functions } from "../../minion/entry.ts";
import type { Call, Target } from "../../shared/functions/fleet.ts";
import { listedIds } from "../../shared/targeting/target.ts";
import type { Master } from "../services.ts";
import { accessOptions } from "./access.options.ts";
import { givenOnMinion } from "./given.ts";
import { NotAllowed } from "./refusals.ts";
import { type Scope, wordsOf } from "./scope.ts";

/** Functions with which one minion asks the master about others, or has it act on them. */
export const REACHES_OTHERS = /^(mine\.get|publish\.|saltutil\.(runner|wheel|cmd)|nodes\.)/;

/** No minion can have this id, so a target that matches it takes in minions whatever they are called. */
const ANYONE = { id: "/" };

function idsNamedIn(target: Target): string[] {
  if (target.type === "list") return listedIds(target.expression);
  if (target.type !== "glob" && target.type !== "compound") return [];
  return wordsOf(target).flatMap((word) => {
    if (word.startsWith("L@")) return listedIds(word.slice(2));
    return /[*?[@()]|^(and|or|not|)$/.test(word) ? [] : word;
  });
}

export class JobCheck {
  constructor(
    private readonly master: Master,
    private readonly scope: Scope,
  ) {}

  /** For each call, the targets on which it may run. */
  async #reachOf(calls: readonly Call[]): Promise<Map<Call, string[]>> {
    const reach = new Map<Call, string[]>();
    for (const call of calls) {
      const targets = this.scope.permissions.targetsFor(
        call.function,
        givenOnMinion(call, await functions.find(call.function)),
      );
      if (!targets.length) throw new NotAllowed(`You may not run ${call.function}, or not with these arguments.`);
      if (this.scope.limited && REACHES_OTHERS.test(call.function)) {
        throw new NotAllowed(`${call.function} reaches other minions, and you are limited to some.`);
      }
      reach.set(call, targets);
    }
    return reach;
  }

  async requireOn(calls: readonly Call[], minions: readonly string[]): Promise<void> {
    for (const [call, targets] of await this.#reachOf(calls)) {
      if (targets.includes("*")) continue;
      if ((await this.scope.candidates(minions)).every((minion) => this.scope.covers(targets, minion))) continue;
      throw new NotAllowed(`You may not run ${call.function} on all of that target, or not with these arguments.`);
    }
  }

  /**
   * Whether a target plainly asks for more than the user's minions. Salt refuses any that matches a hidden one, and so
   * answers every question about it.
   */
  async #overreaches(target: Target): Promise<boolean> {
    const hidesSome = (await this.master.minions.list()).some((minion) => !this.scope.shows(minion));
    const named = await this.scope.candidates(idsNamedIn(target));
    const strangers = named.filter((one) => !this.scope.shows(one)).map(({ id }) => ({ id }));
    if (hidesSome) strangers.push(ANYONE);
    return (await this.scope.select(target, strangers)).length > 0;
  }

  async minionsFor(calls: readonly Call[], target: Target): Promise<string[]> {
    const reach = [...(await this.#reachOf(calls)).values()];
    if (!this.scope.limited) return this.scope.resolve(target);
    const runsEverywhere = reach.length > 0 && reach.every((targets) => targets.includes("*"));
    if (runsEverywhere && this.scope.goesByName(target)) return this.master.minions.resolve(target, this.scope.asker);
    const minions = await this.scope.resolve(target);
    const { narrow_targets } = accessOptions.read(this.master.config);
    if (!minions.length || (!narrow_targets && (await this.#overreaches(target)))) {
      const limits = this.scope.permissions.limits.map((one) => `'${one}'`).join(", ");
      throw new NotAllowed(`The target must name some of your minions, and no others. Yours are ${limits}.`);
    }
    await this.requireOn(calls, minions);
    return minions;
  }
}
