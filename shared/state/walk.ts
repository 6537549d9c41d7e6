// Takes states in Salt's order: each after the states that it waits for, depth first.
import type { WritingContext } from "../functions/context.ts";
import type { Report } from "../functions/state.ts";
import { truthy } from "../values/value.ts";
import { Aggregator } from "./aggregate.ts";
import { prepare } from "./arguments.ts";
import { processUmask } from "./attempt.ts";
import { type Executed, execute, wasExecuted } from "./execute.ts";
import { addTo } from "./extend.ts";
import { about, type Graph, type Node } from "./graph.ts";
import type { RunOptions } from "./hooks.ts";
import type { Need } from "./keywords.ts";
import type { Ledger } from "./ledger.ts";
import { judge, type Standing, type Verdict } from "./requisites.ts";
import { commentOf, hasChanges, hasFailed, labelOf, type Result, resultOf, stamp } from "./results.ts";

const SKIPPED: Readonly<Record<string, Report>> = {
  prereq: { comment: "Not run: no state that it is a prereq of would change." },
  onfail: { comment: "Not run: its onfail states did not fail.", extra: { __state_ran__: false } },
  onchanges: { comment: "Not run: none of its onchanges states changed.", extra: { __state_ran__: false } },
};

const LONGEST_CYCLE_SHOWN = 12;

/** Whether a state waits for its requisites beside the walk, which goes on to the next. */
const isConcurrent = ({ resource, low, needs }: Node): boolean =>
  resource !== undefined && truthy(low.get("parallel") ?? true) && !needs.has("prereq") && !needs.has("prerequired");

export class Walk {
  readonly #predictions = new Map<Node, Result>();
  readonly #predicting = new Set<Node>();
  /** The states that are waiting for their requisites, outermost first, each with its depth. */
  readonly #waiting = new Map<Node, number>();
  /** For a state that a prediction could not run: the waiting state that it comes after. */
  readonly #blockedBy = new Map<Node, Node>();
  /** The resources that were launched since the last other state, by what they make. */
  readonly #makers = new Map<string, Node[]>();
  readonly #aggregator: Aggregator;

  constructor(
    graph: Graph,
    private readonly ledger: Ledger,
    private readonly context: WritingContext,
    private readonly options: RunOptions,
  ) {
    this.#aggregator = new Aggregator(graph, context, (node) => this.#isFree(node));
  }

  /**
   * Runs a state after all that it needs. On behalf of a prediction, the first `floor` waiting states are not part of
   * a cycle: a state that needs one of them is left for later, and the one that it needs is returned.
   */
  async visit(node: Node, floor = 0): Promise<Node | undefined> {
    if (this.ledger.hasStarted(node) || this.#isOver(node)) return undefined;
    const earlier = this.#waiting.has(node) ? node : this.#blockedBy.get(node);
    if (earlier && (this.#waiting.get(earlier) ?? floor) < floor) return earlier;
    if (node.missing.length) return this.#settle(node, { result: false, comment: node.missing.join("\n") });
    if (this.#hasNothingToWaitFor(node)) return void (await this.#decide(node));
    this.#waiting.set(node, this.#waiting.size);
    const obstacle = await this.#visitNeeds(node, floor);
    const isCycle = obstacle && (this.#waiting.get(obstacle) ?? 0) >= floor;
    const cycle = isCycle && this.#describeCycle(node, obstacle);
    this.#waiting.delete(node);
    if (cycle) return this.#settle(node, { result: false, comment: cycle });
    if (obstacle) this.#blockedBy.set(node, obstacle);
    else if (!this.#isOver(node)) await this.#decide(node);
    return obstacle;
  }

  /** Runs a listener, which has no requisites. */
  async wake(node: Node): Promise<void> {
    if (!this.#isStopped(node)) await this.#start(node, "onWatch", []);
  }

  /** A run that is cancelled after a restart still reports what it did before. */
  #isStopped(node: Node): boolean {
    return this.context.job.stopping.aborted && !wasExecuted(node, this.context);
  }

  #isOver(node: Node): boolean {
    return this.ledger.halted || this.#isStopped(node);
  }

  /** So it is for most states, since they are mostly written after those that they need. */
  #hasNothingToWaitFor({ needs }: Node): boolean {
    if (this.ledger.hasRunning || this.#makers.size || needs.has("prereq")) return false;
    for (const targets of needs.values()) {
      if (targets.some((target) => this.#waiting.has(target) || !this.ledger.hasStarted(target))) return false;
    }
    return true;
  }

  /** Gives a waiting state that this one needs, if there is one. */
  async #visitNeeds(node: Node, floor: number): Promise<Node | undefined> {
    await undefined; // Goes on with an empty stack, so that no chain of requisites can overflow it.
    for (const [requisite, targets] of node.needs) {
      for (const target of targets) {
        if (requisite === "prereq") {
          await this.#predict(target);
          continue;
        }
        const obstacle = this.#waiting.has(target) ? target : await this.visit(target, floor);
        if (obstacle) return obstacle;
      }
    }
    if (isConcurrent(node)) return undefined;
    // Any other state keeps its place in the order: it comes after all the resources before it.
    if (this.#makers.size) await this.ledger.join([...this.#makers.values()].flat());
    this.#makers.clear();
    for (const targets of node.needs.values()) await this.ledger.join(targets);
    return undefined;
  }

  #describeCycle(node: Node, start: Node): string {
    const ids = [...this.#waiting.keys()].slice(this.#waiting.get(start)).map(({ state }) => state.id);
    if (ids.length > LONGEST_CYCLE_SHOWN) ids.splice(LONGEST_CYCLE_SHOWN - 1, ids.length - LONGEST_CYCLE_SHOWN, "...");
    return about(node.low, undefined, `Recursive requisite found: ${[...ids, start.state.id].join(" -> ")}.`);
  }

  /** Finds out whether a `prereq` target would change. What it needs is run first, or predicted if it must wait. */
  async #predict(node: Node): Promise<void> {
    if (this.#predictions.has(node) || this.#predicting.has(node) || this.#isOver(node)) return;
    this.#predicting.add(node);
    await undefined;
    for (const [requisite, targets] of node.needs) {
      if (requisite === "prerequired") continue;
      for (const target of targets) {
        if (requisite === "prereq" || (await this.visit(target, this.#waiting.size))) await this.#predict(target);
      }
      await this.ledger.join(targets);
    }
    if (!this.#isOver(node)) this.#predictions.set(node, await this.#prediction(node));
    this.#predicting.delete(node);
  }

  async #prediction(node: Node): Promise<Result> {
    if (node.missing.length) return resultOf(node, { result: false, comment: node.missing.join("\n") });
    const verdict = this.#judge(node, "prediction");
    if (verdict.kind !== "run") return resultOf(node, this.#explain(node, verdict));
    const binding = await prepare(node, this.context);
    if (Array.isArray(binding)) return resultOf(node, { result: false, comment: binding.join("\n") });
    const [options, { results }] = [{ ...this.options, test: true }, this.ledger];
    const execution = { node, binding, hook: "plan", options, results, triggers: verdict.triggers } as const;
    return (await execute("prediction", execution, this.context)).result;
  }

  #standing(node: Node, requisite: string): Standing {
    const actual = requisite === "prereq" ? undefined : this.ledger.resultOf(node);
    const result = actual ?? this.#predictions.get(node);
    // Only the states of a cycle of prereqs have neither.
    if (!result) return { node, result: false, changed: false, ran: false };
    const isPending = result.get("result") === null && (actual !== undefined || requisite === "prereq");
    return {
      node,
      result: isPending ? null : !hasFailed(result),
      changed: hasChanges(result) || (!actual && result.get("result") === null),
      ran: result.get("__state_ran__") !== false,
    };
  }

  #judge(node: Node, purpose: "run" | "prediction"): Verdict {
    const standings = new Map<Need, Standing[]>();
    node.needs.forEach((targets, kind) => {
      if (purpose === "prediction" && kind === "prerequired") return;
      standings.set(
        kind,
        targets.map((target) => this.#standing(target, kind)),
      );
    });
    return judge(standings);
  }

  #explain(node: Node, verdict: Exclude<Verdict, { kind: "run" }>): Report {
    if (verdict.kind === "skip") return SKIPPED[verdict.requisite] ?? {};
    const lines = [`One or more requisite failed: ${[...new Set(verdict.culprits.map(labelOf))].join(", ")}`];
    for (const target of node.needs.get("prereq")?.filter((one) => verdict.culprits.includes(one)) ?? []) {
      const prediction = this.#predictions.get(target);
      const why = prediction ? commentOf(prediction) : "Recursive requisite found: their prereqs form a cycle.";
      lines.push(`The dry run of ${labelOf(target)} failed: ${why}`);
    }
    return { result: false, comment: lines.join("\n") };
  }

  #isFree(node: Node): boolean {
    const isReady = [...node.needs.values()].every((targets) =>
      targets.every((target) => this.ledger.resultOf(target)),
    );
    if (!isReady || node.missing.length || this.ledger.hasStarted(node)) return false;
    return (this.options.only ?? node.state.id) === node.state.id && this.#judge(node, "run").kind === "run";
  }

  async #settle(node: Node, report: Report): Promise<undefined> {
    await this.ledger.settle(node, stamp(node, resultOf(node, { ...report, warnings: node.warnings })));
  }

  #launch(node: Node): void {
    const { makes = [], uses = [] } = node.resource?.touches(node.low) ?? {};
    const earlier = uses.flatMap((word) => this.#makers.get(word) ?? []);
    for (const word of makes) addTo(this.#makers, word, node);
    this.ledger.detach(node, this.#runAfter([...earlier, ...[...node.needs.values()].flat()], node));
  }

  async #runAfter(others: readonly Node[], node: Node): Promise<Pick<Executed, "result"> | undefined> {
    const { context, ledger, options } = this;
    await ledger.join(others);
    if (this.#isOver(node)) return undefined;
    const settled = (report: Report): Pick<Executed, "result"> => ({
      result: stamp(node, resultOf(node, { ...report, warnings: node.warnings })),
    });
    const verdict = this.#judge(node, "run");
    if (verdict.kind !== "run") return settled(this.#explain(node, verdict));
    const binding = await prepare(node, context);
    if (Array.isArray(binding)) return settled({ result: false, comment: binding.join("\n") });
    await options.observer?.started?.(node.state);
    const { triggers } = verdict;
    return execute("state", { node, binding, hook: "plan", options, results: ledger.results, triggers }, context);
  }

  #decide(node: Node): Promise<void> | void {
    if (isConcurrent(node)) return this.#launch(node);
    const verdict = this.#judge(node, "run");
    if (verdict.kind === "run") return this.#start(node, "plan", verdict.triggers);
    return this.#settle(node, this.#explain(node, verdict));
  }

  async #start(node: Node, hook: "plan" | "onWatch", triggers: readonly Node[]): Promise<void> {
    const { context, ledger, options } = this;
    const binding = await prepare(node, context);
    if (Array.isArray(binding))
      return ledger.settle(node, resultOf(node, { result: false, comment: binding.join("\n") }));
    // The umask belongs to the whole process, so a state that changes it runs alone.
    const isAlone = processUmask(node, binding, context.config.role) !== undefined;
    if (isAlone) await ledger.join();
    if (options.observer) await options.observer.started?.(node.state);
    const companions = () => this.#aggregator.companionsOf(node);
    const execution = { node, binding, hook, options, results: ledger.results, triggers, companions };
    if (isAlone || !truthy(node.low.get("parallel")))
      return ledger.finish(node, await execute("state", execution, context));
    // Its guards are still tried in order.
    await new Promise<void>((onAdmitted) => {
      ledger.detach(node, execute("state", { ...execution, onAdmitted }, context).finally(onAdmitted));
    });
  }
}
