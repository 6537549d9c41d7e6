// Picks the minions of a target, without letting its regular expressions hold the daemon up. A match that could take
// long is put off, and a worker makes it. The minions that met one are then tried again, with the answers.
import type { Target } from "../../shared/functions/fleet.ts";
import { Lanes } from "../../shared/host/lanes.ts";
import type { Candidate, Regexes } from "../../shared/targeting/matcher.ts";
import { compileTarget } from "../../shared/targeting/target.ts";
import type { Findings, Trial } from "../../shared/targeting/trial.ts";
import { compileRegex } from "../../shared/values/regex.ts";
import type { Dict } from "../../shared/values/value.ts";

/** What the daemon spends on one target's regular expressions itself. */
const OWN_MS = 10;
/** A few milliseconds, at the worst. */
const OWN_STEPS = 1e6;

/** Compiling cannot be interrupted, and each `\w` or `\b` stands for sets of all Unicode's letters. */
const compilesQuickly = (pattern: string): boolean => pattern.length <= 200 && pattern.split("\\").length <= 9;

/** The matches of one target. */
class Matches {
  /** How often an answer was made up, because the match is put off. */
  guesses = 0;
  #spentMs = 0;
  readonly #known = new Map<string, Map<string, boolean>>();
  readonly #putOff = new Map<string, Set<string>>();

  readonly regexes: Regexes = (pattern) => {
    const regex = compilesQuickly(pattern) ? this.#ifTimeIsLeft(() => compileRegex(pattern)) : undefined;
    // Even with no text to try it on, somebody must say whether it is valid.
    if (!regex && !this.#known.has(pattern)) this.#textsFor(pattern);
    const here = (text: string): boolean | undefined =>
      regex && regex.stepsFor(text) <= OWN_STEPS ? this.#ifTimeIsLeft(() => regex.match(text) !== null) : undefined;
    return { match: (text) => this.#known.get(pattern)?.get(text) ?? here(text) ?? this.#guess(pattern, text) };
  };

  /** Hands over what has been put off since the last call. */
  takePutOff(): Trial["texts"] {
    const texts = new Map([...this.#putOff].map(([pattern, all]) => [pattern, [...all]]));
    this.#putOff.clear();
    return texts;
  }

  learn(texts: Trial["texts"], { matches }: Findings): void {
    for (const [pattern, all] of texts) {
      const known = this.#known.get(pattern) ?? new Map<string, boolean>();
      for (const [index, text] of all.entries()) known.set(text, matches.get(pattern)?.[index] === true);
      this.#known.set(pattern, known);
    }
  }

  #ifTimeIsLeft<T>(work: () => T): T | undefined {
    if (this.#spentMs > OWN_MS) return undefined;
    const start = performance.now();
    try {
      return work();
    } finally {
      this.#spentMs += performance.now() - start;
    }
  }

  #textsFor(pattern: string): Set<string> {
    const texts = this.#putOff.get(pattern) ?? new Set();
    this.#putOff.set(pattern, texts);
    return texts;
  }

  #guess(pattern: string, text: string): boolean {
    this.#textsFor(pattern).add(text);
    this.guesses++;
    return false;
  }
}

export interface Selection {
  readonly target: Target;
  readonly nodegroups: Dict;
  /** The minion that gave the target, if one did. */
  readonly asker?: string;
}

export class Selector {
  /** One trial at a time leaves the other workers free, and each asker has a lane so that none can starve another. */
  readonly #lanes = new Lanes();

  constructor(private readonly inWorker: (trial: Trial) => Promise<Findings>) {
    this.#lanes.open(1);
  }

  /** Those of `ids` that the target names, sorted. */
  async select(
    { target, nodegroups, asker = "" }: Selection,
    ids: readonly string[],
    find: (id: string) => Candidate | undefined,
  ): Promise<string[]> {
    const matches = new Matches();
    const isNamed = compileTarget(target, { nodegroups, delimiter: target.delimiter, regexes: matches.regexes });
    const named: string[] = [];
    for (let [open, spentMs] = [ids, 0]; ; ) {
      open = open.filter((id) => {
        const [minion, guessesBefore] = [find(id), matches.guesses];
        const verdict = minion !== undefined && isNamed(minion);
        if (matches.guesses > guessesBefore) return true;
        if (verdict) named.push(id);
        return false;
      });
      const texts = matches.takePutOff();
      if (texts.size === 0) return named.sort();
      const findings = await this.#inTurn(asker, { target, nodegroups, texts, spentMs });
      matches.learn(texts, findings);
      spentMs = findings.spentMs;
    }
  }

  #inTurn(asker: string, trial: Trial): Promise<Findings> {
    return new Promise((resolve, reject) => this.#lanes.add(asker, () => this.inWorker(trial).then(resolve, reject)));
  }
}
