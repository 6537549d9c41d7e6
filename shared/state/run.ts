// Runs compiled states: a highstate, an orchestration, or a single one.
import type { WritingContext } from "../functions/context.ts";
import { fnmatch } from "../values/fnmatch.ts";
import { str } from "../values/repr.ts";
import { isSame } from "../values/same.ts";
import { asList, toDict } from "../values/value.ts";
import { Graph, type Node } from "./graph.ts";
import type { RunOptions, RunOutcome } from "./hooks.ts";
import { REQUISITES, REWRITING } from "./keywords.ts";
import { Ledger } from "./ledger.ts";
import { findListeners } from "./listen.ts";
import { declared, field, type Low } from "./low.ts";
import { linkReferences } from "./references.ts";
import { hasFailed, resultOf, stamp } from "./results.ts";
import { stateOptions } from "./state.options.ts";
import { Walk } from "./walk.ts";

export const STATE_FAILURE = 2;

/** The grain that `state.disable` keeps its names in. */
export const DISABLED_GRAIN = "state_runs_disabled";

/** Fails the states whose function is disabled, and gives the others. */
function withoutDisabled(states: readonly Low[], { grains }: WritingContext, ledger: Ledger): readonly Low[] {
  const patterns = asList(grains.get(DISABLED_GRAIN)).map(str);
  if (!patterns.length) return states;
  return states.filter((low) => {
    const pattern = patterns.find((one) => fnmatch(`${field(low, "state")}.${field(low, "fun")}`, one));
    if (pattern === undefined) return true;
    const state = declared(low);
    const comment = `The state function ${state.function} is disabled. To allow it, run: state.enable ${pattern}`;
    ledger.add(state.tag, toDict({ changes: {}, result: false, comment, __sls__: state.sls }));
    return false;
  });
}

const graphs = new WeakMap<readonly Low[], { graph: Graph; ignored: readonly string[] }>();

/** States that are run again keep their graph, but for the master's, where each run links references into it. */
function graphOf(states: readonly Low[], ignored: readonly string[], { config }: WritingContext): Graph {
  const known = graphs.get(states);
  if (known && isSame(known.ignored, ignored)) return known.graph;
  const graph = new Graph(states, ignored);
  if (config.role !== "master") graphs.set(states, { graph, ignored });
  return graph;
}

/** A failure counts unless `onfail` states with `onfail_stop: False` answered it, and none of those failed. */
function hasUnansweredFailure(graph: Graph, ledger: Ledger): boolean {
  const answered = new Map<unknown, boolean>();
  for (const handler of graph.nodes.filter(({ low }) => low.get("onfail_stop") === false)) {
    const isDone = ledger.resultOf(handler)?.get("result") === true;
    for (const { state } of handler.needs.get("onfail") ?? [])
      answered.set(state.tag, isDone && answered.get(state.tag) !== false);
  }
  for (const [tag, result] of ledger.results) if (hasFailed(result) && !answered.get(tag)) return true;
  return false;
}

/** As in Salt, listeners run after a `failhard` too: what changed still needs its restart. Gives the listeners. */
async function runListeners(graph: Graph, walk: Walk, ledger: Ledger, { log }: WritingContext): Promise<Node[]> {
  const { nodes, errors } = findListeners(graph, ledger.results, log.warning);
  ledger.halted = false;
  for (const listener of nodes) if (!ledger.halted) await walk.wake(listener);
  await ledger.join();
  for (const [tag, result] of errors) ledger.add(tag, result);
  return nodes;
}

/** Runs compiled states with the context's `states`, through its `journal` if it has one. */
export async function runStates(
  context: WritingContext,
  states: readonly Low[],
  options: RunOptions = {},
): Promise<RunOutcome> {
  const ledger = new Ledger(context, options, states.length);
  const ignored = options.alone ? [...REQUISITES, ...REWRITING] : stateOptions.read(context.config).disabled_requisites;
  const graph = graphOf(options.alone ? states : withoutDisabled(states, context, ledger), ignored, context);
  if (!options.alone) await linkReferences(graph, context);
  options.observer?.linked?.(graph);
  const walk = new Walk(graph, ledger, context, options);
  const wanted = graph.nodes.filter(({ state }) => (options.only ?? state.id) === state.id);
  for (const node of wanted) await walk.visit(node);
  await ledger.join();
  const listeners = options.alone || options.only !== undefined ? [] : await runListeners(graph, walk, ledger, context);
  const notRun = [...wanted, ...listeners].filter((node) => !ledger.hasStarted(node));
  if (context.job.stopping.aborted) {
    const report = { result: false, comment: "Not run: the job was cancelled.", extra: { __state_ran__: false } };
    for (const node of notRun) ledger.add(node.state.tag, stamp(node, resultOf(node, report)));
  }
  const retcode = hasUnansweredFailure(graph, ledger) ? STATE_FAILURE : 0;
  return { results: ledger.results, retcode, notRun: notRun.map(({ state }) => state) };
}
