// What the outcomes of a state's requisites mean for it: one rule for each.
import type { Node } from "./graph.ts";
import type { Need } from "./keywords.ts";

export interface Standing {
  readonly node: Node;
  /** Null in a dry run or a prediction: it would change something. */
  readonly result: boolean | null;
  readonly changed: boolean;
  /** False if `onchanges` or `onfail` kept it from running. */
  readonly ran: boolean;
}

export type Verdict =
  | { readonly kind: "fail"; readonly culprits: readonly Node[] }
  | { readonly kind: "skip"; readonly requisite: "prereq" | "onfail" | "onchanges" }
  /** `triggers` are the watched states that changed. */
  | { readonly kind: "run"; readonly triggers: readonly Node[] };

type Test = (standing: Standing) => boolean;

interface Rule {
  /** A failed target fails the state, unless a target passes this test. */
  readonly forgivenBy?: Test;
  /** The state is skipped unless its targets pass. */
  readonly wants?: (targets: readonly Standing[]) => boolean;
  readonly expectsFailure?: boolean;
  readonly watches?: boolean;
}

const failed: Test = ({ result }) => result === false;
const succeeded: Test = ({ result, ran }) => result !== false && ran;
const changed: Test = ({ result, changed }) => result !== false && changed;
const pending: Test = ({ result }) => result === null;
/** In a dry run, what would change might also fail. */
const unproven: Test = ({ result }) => result !== true;

const RULES: Readonly<Record<Need, Rule>> = {
  require: {},
  require_any: { forgivenBy: succeeded },
  watch: { watches: true },
  watch_any: { watches: true, forgivenBy: succeeded },
  prereq: { wants: (targets) => targets.some(pending) },
  prerequired: {},
  reference: {},
  onfail: { expectsFailure: true, wants: (targets) => targets.some(unproven) },
  onfail_any: { expectsFailure: true, wants: (targets) => targets.some(unproven) },
  onfail_all: { expectsFailure: true, wants: (targets) => targets.every(unproven) },
  onchanges: { wants: (targets) => targets.some(changed) },
  onchanges_any: { forgivenBy: changed, wants: (targets) => targets.some(changed) },
};

const RUN: Verdict = { kind: "run", triggers: [] };

/** Whether they only order the state, and none failed. */
function isPlainlyMet(targets: ReadonlyMap<Need, readonly Standing[]>): boolean {
  return targets.size === 0 || (targets.size === 1 && targets.get("require")?.some(failed) === false);
}

export function judge(targets: ReadonlyMap<Need, readonly Standing[]>): Verdict {
  if (isPlainlyMet(targets)) return RUN;
  const [culprits, triggers] = [new Set<Node>(), new Set<Node>()];
  const [met, unmet] = [new Set<string>(), new Set<string>()];
  for (const [requisite, standings] of targets) {
    const { forgivenBy, wants, expectsFailure, watches } = RULES[requisite];
    const isForgiven = expectsFailure || (forgivenBy && standings.some(forgivenBy));
    if (!isForgiven) for (const { node } of standings.filter(failed)) culprits.add(node);
    if (watches) for (const { node } of standings.filter(changed)) triggers.add(node);
    if (wants) (wants(standings) ? met : unmet).add(requisite.replace(/_a(ny|ll)$/, ""));
  }
  if (culprits.size) return { kind: "fail", culprits: [...culprits] };
  if (unmet.has("prereq")) return { kind: "skip", requisite: "prereq" };
  // Salt lets a met `onchanges` together with a `watch` outweigh an unmet `onfail`.
  if (unmet.has("onfail") && !(met.has("onchanges") && triggers.size)) return { kind: "skip", requisite: "onfail" };
  if (unmet.has("onchanges") && !met.has("onchanges")) return { kind: "skip", requisite: "onchanges" };
  return { kind: "run", triggers: [...triggers] };
}
