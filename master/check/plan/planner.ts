// Predicts each step with the engine's own dry run and rules for requisites. Unlike a run with `test`, it supposes that
// what changes succeeds, and that what cannot be predicted changes something.
import type { Call, Fleet, Reply } from "../../../shared/functions/fleet.ts";
import { prepare } from "../../../shared/state/arguments.ts";
import { execute } from "../../../shared/state/execute.ts";
import type { Node } from "../../../shared/state/graph.ts";
import type { Need } from "../../../shared/state/keywords.ts";
import { findListeners } from "../../../shared/state/listen.ts";
import { field } from "../../../shared/state/low.ts";
import { resolveReferences } from "../../../shared/state/references.ts";
import { judge, type Standing } from "../../../shared/state/requisites.ts";
import { commentOf } from "../../../shared/state/results.ts";
import { hasSlots } from "../../../shared/state/slots.ts";
import { fleetOf } from "../../../shared/steps/local-fleet.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Dict, toDict, type Value } from "../../../shared/values/value.ts";
import { namesFunctions } from "../calls.ts";
import { cycles, isAboutCycle } from "../lint/requisites.ts";
import { nestedSubject, type Subject } from "../subject.ts";
import { detailed } from "./details.ts";
import { ACTIONS, type Plan, type Prediction, type Verdict, verdictOf, weightiest } from "./prediction.ts";

/** An orchestration may start itself until something has changed, which in a plan nothing does. */
const DEEPEST = 8;

const SKIPPED: Readonly<Record<string, Verdict>> = {
  prereq: { action: "skip", comment: "No step that it is a prereq of would change." },
  onchanges: { action: "skip", comment: "None of its onchanges steps would change." },
  onfail: { action: "standby" },
};

/** A fleet that keeps the answers to state runs. */
const recording = (fleet: Fleet, replies: Reply[]): Fleet => ({
  ...fleet,
  async run(minions, call, options) {
    const all = await fleet.run(minions, call, options);
    if (call.function.startsWith("state.")) replies.push(...all);
    return all;
  },
});

function predictionOf(node: Node, verdict: Verdict): Prediction {
  const { id, function: name } = node.state;
  const written = field(node.low, "name");
  // The others' names are in their comments, or are commands and addresses that may hold a secret.
  const isNamed = written !== id && !namesFunctions(node) && verdict.changes !== undefined;
  return { id, function: name, name: isNamed ? written : undefined, ...verdict };
}

class Planner {
  readonly #verdicts = new Map<Node, Verdict | undefined>();
  /** Those of the dry runs, for the outputs that references name. */
  readonly #results = new Map<Value, Dict>();

  constructor(
    private readonly subject: Subject,
    private readonly depth: number,
  ) {}

  async plan(): Promise<Prediction[]> {
    const steps: Prediction[] = [];
    for (const node of this.subject.order) steps.push(predictionOf(node, await this.#verdict(node)));
    return [...steps, ...(await this.#listeners())];
  }

  async #listeners(): Promise<Prediction[]> {
    const changed = [...this.#verdicts].filter(([, verdict]) => verdict && ACTIONS[verdict.action].result === null);
    const results = new Map(changed.map(([{ state }]) => [state.tag, toDict({ changes: true })]));
    const { nodes, errors } = findListeners(this.subject.graph, results, this.subject.context.log.warning);
    const steps: Prediction[] = [];
    for (const node of nodes) steps.push(predictionOf(node, await this.#dryRun(node, "onWatch", [])));
    for (const error of errors.values()) {
      steps.push({ id: field(error, "name"), function: "listen", action: "fail", comment: commentOf(error) });
    }
    return steps;
  }

  /** A `prereq` target may in turn need the step that asks about it, which then counts as one that runs. */
  async #verdict(node: Node): Promise<Verdict> {
    if (this.#verdicts.has(node)) return this.#verdicts.get(node) ?? { action: "unknown" };
    this.#verdicts.set(node, undefined);
    const verdict = await this.#decide(node);
    this.#verdicts.set(node, verdict);
    return verdict;
  }

  async #standing(node: Node, requisite: string): Promise<Standing> {
    const { action } = await this.#verdict(node);
    const { result } = ACTIONS[action];
    return {
      node,
      result: result === null && requisite !== "prereq" ? true : result,
      changed: result === null,
      ran: action !== "skip" && action !== "standby",
    };
  }

  async #decide(node: Node): Promise<Verdict> {
    if (node.missing.length) return { action: "fail", comment: node.missing.join("\n") };
    const standings = new Map<Need, Standing[]>();
    for (const [requisite, targets] of node.needs) {
      if (requisite === "prerequired") continue;
      const all: Standing[] = [];
      for (const target of targets) all.push(await this.#standing(target, requisite));
      standings.set(requisite, all);
    }
    const ruling = judge(standings);
    if (ruling.kind === "run") return this.#dryRun(node, "plan", ruling.triggers);
    if (ruling.kind === "skip") return SKIPPED[ruling.requisite] ?? { action: "skip" };
    return {
      action: "blocked",
      comment: `It needs ${ruling.culprits.map(({ state }) => `'${state.id}'`).join(", ")}.`,
    };
  }

  async #dryRun(node: Node, hook: "plan" | "onWatch", triggers: readonly Node[]): Promise<Verdict> {
    const { subject } = this;
    const binding = await prepare(node, subject.context);
    if (Array.isArray(binding)) return { action: "fail", comment: binding.join("\n") };
    const pending = [...node.low].flatMap(([key, value]) => (hasSlots(value) ? str(key) : []));
    if (pending.length) return { action: "unknown", pending };
    const replies: Reply[] = [];
    const context = { ...subject.context, fleet: recording(fleetOf(subject.context), replies) };
    // `failhard` would keep the later batches from being asked.
    const patient = { ...node, state: { ...node.state, written: new Map(node.low).set("failhard", false) } };
    const execution = { node: patient, binding, hook, triggers, options: { test: true }, results: this.#results };
    const { result } = await execute("prediction", execution, context);
    this.#results.set(node.state.tag, result);
    const verdict = verdictOf(result);
    if (verdict.pending) return verdict;
    const resolved =
      verdict.action === "fail" ? node : { ...node, low: resolveReferences(node, this.#results, true).low };
    const newcomers = [...this.#results.values()].flatMap((one) => (one.has("enrols") ? field(one, "enrols") : []));
    const planNested = (call: Call): Promise<Verdict> => this.#nested(node, call);
    return detailed({ node: resolved, subject, verdict, replies, newcomers, planNested });
  }

  async #nested({ low }: Node, call: Call): Promise<Verdict> {
    if (this.depth >= DEEPEST) return { action: "unknown", comment: `It is nested more than ${DEEPEST} deep.` };
    const { context } = this.subject;
    const saltenv = str(low.get("saltenv") ?? low.get("__env__") ?? context.saltenv);
    const subject = await nestedSubject({ ...context, saltenv, pillar: this.subject.outerPillar }, call);
    const { errors, steps } = await planSubject(subject, this.depth + 1);
    if (errors.length) return { action: "fail", comment: errors.join("\n") };
    const action = weightiest(steps);
    if (subject.request.test && action !== "fail") return { action: "none", comment: "It is a dry run itself." };
    return { action, steps };
  }
}

export async function planSubject(subject: Subject, depth = 0): Promise<Plan> {
  const errors = [...subject.errors.filter((error) => !isAboutCycle(error)), ...cycles(subject)];
  return { errors, steps: errors.length ? [] : await new Planner(subject, depth).plan() };
}
