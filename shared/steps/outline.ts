// The steps of an orchestration and the edges between them, as watchers are told before the first one starts.
import type { Journal, Outlined } from "../functions/journal.ts";
import type { Graph, Node } from "../state/graph.ts";

export function outlineOf(graph: Graph, journal: Journal): Outlined[] {
  const needsOf = (node: Node): Outlined["needs"] =>
    [...node.needs].flatMap(([kind, targets]) => {
      // A `prereq` target comes after, and has this step under `prerequired`.
      if (kind === "prereq") return [];
      const requisite = kind === "prerequired" ? "prereq" : kind;
      return [...new Set(targets)].map(({ state }) => ({ step: journal.idOf(state.tag), requisite }));
    });
  return graph.nodes.map((node) => {
    const { tag, id, function: name, place } = node.state;
    return { path: journal.idOf(tag), id, function: name, file: place?.file, line: place?.line, needs: needsOf(node) };
  });
}
