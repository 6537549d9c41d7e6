// Rules for requisites that can never be met.
import { about, type Graph, type Node, readTarget } from "../../../shared/state/graph.ts";
import { asList } from "../../../shared/values/value.ts";
import type { Subject } from "../subject.ts";

const LONGEST_CYCLE_SHOWN = 12;

/** The graph has no edges for these, as they act at the end of a run. */
const strayListeners = (node: Node, graph: Graph): string[] =>
  ["listen", "listen_in"].flatMap((key) =>
    asList(node.low.get(key))
      .flatMap((target) => readTarget(target) ?? [])
      .filter(({ kind, pattern }) => !graph.find(kind, pattern).length)
      .map(({ kind, pattern }) => graph.describeMissing(node, key, kind, pattern)),
  );

export function danglingRequisites({ graph, errors }: Subject): string[] {
  // What they name may well be in the file that did not render.
  if (errors.some((error) => error.startsWith("Rendering SLS"))) return [];
  return graph.nodes.flatMap((node) => [...node.missing, ...node.warnings, ...strayListeners(node, graph)]);
}

/** The compiler refuses the simplest cycles by itself. */
export const isAboutCycle = (error: string): boolean => error.includes(" is recursive: ");

function describeCycle(cycle: readonly Node[]): string[] {
  const [first, second = first] = cycle;
  if (!first || !second) return [];
  const ids = cycle.map(({ state }) => `'${state.id}'`);
  if (ids.length > LONGEST_CYCLE_SHOWN) ids.splice(LONGEST_CYCLE_SHOWN, ids.length, "...");
  const [requisite] = [...first.needs].find(([, targets]) => targets.includes(second)) ?? [];
  const chain = [...ids, ids[0]].join(" -> ");
  return [about(first.low, requisite, `These wait for each other: ${chain}. Remove one of their requisites.`)];
}

export function cycles(subject: Subject): string[] {
  const refused = subject.errors.filter(isAboutCycle);
  const isRefused = ({ state }: Node): boolean => refused.some((error) => error.includes(`of the ID '${state.id}'`));
  const others = subject.cycles.filter((cycle) => cycle.length > 2 || !cycle.some(isRefused));
  return [...refused, ...others.flatMap(describeCycle)];
}
