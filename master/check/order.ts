// The order that a run takes its states in, and the cycles that have none.
import type { Graph, Node } from "../../shared/state/graph.ts";

/** The states that end before this one starts. A `prereq` target is not among them: it comes after. */
const waitsFor = ({ needs }: Node): Node[] => [...needs].flatMap(([kind, nodes]) => (kind === "prereq" ? [] : nodes));

/** What a run sees to before it predicts a state's `prereq` targets. */
const neededForPrediction = ({ needs }: Node): Node[] =>
  (needs.get("prereq") ?? []).flatMap((target) =>
    [...target.needs].flatMap(([kind, nodes]) => (kind.startsWith("prereq") ? [] : nodes)),
  );

/** Whether a state waits, however indirectly, for one of `others`. */
function waitsForAny(start: Node, others: ReadonlyMap<Node, unknown>, done: ReadonlySet<Node>): boolean {
  const reached = new Set([start]);
  for (const node of reached) {
    if (others.has(node)) return true;
    for (const target of waitsFor(node)) if (!done.has(target)) reached.add(target);
  }
  return false;
}

/** Depth first, with a stack of its own, so that no chain of requisites is too long. */
export function runOrder(graph: Graph): { order: Node[]; cycles: Node[][] } {
  const done = new Set<Node>();
  const depths = new Map<Node, number>();
  const [cycles, inCycle]: [Node[][], Set<Node>] = [[], new Set()];
  const stack: { node: Node; targets: Iterator<Node, undefined> }[] = [];

  function enter(node: Node): void {
    if (done.has(node)) return;
    const depth = depths.get(node);
    if (depth === undefined) {
      depths.set(node, stack.length);
      const early = neededForPrediction(node).filter((one) => !done.has(one) && !waitsForAny(one, depths, done));
      stack.push({ node, targets: [...waitsFor(node), ...early].values() });
    } else if (!inCycle.has(node)) {
      const cycle = stack.slice(depth).map((frame) => frame.node);
      cycles.push(cycle);
      for (const member of cycle) inCycle.add(member);
    }
  }

  for (const node of graph.nodes) {
    enter(node);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const target = top.targets.next().value;
      if (target) enter(target);
      else {
        done.add(top.node);
        depths.delete(top.node);
        stack.pop();
      }
    }
  }
  return { order: [...done], cycles };
}
