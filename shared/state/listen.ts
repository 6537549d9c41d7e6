// `listen` and `listen_in`: a state's `onWatch` at the end of the run, if what it listens to changed.
import { asList, type Dict, toDict, type Value } from "../values/value.ts";
import { createNode, type Graph, type Node, readTarget } from "./graph.ts";
import { hasChanges, type Result } from "./results.ts";

export interface Listeners {
  readonly nodes: Node[];
  /** Salt's results for the targets that do not exist, by tag. */
  readonly errors: Map<string, Result>;
}

function listenerFor(node: Node): Node {
  const low = new Map(node.low).set("fun", "mod_watch").set("__id__", `listener_${node.state.id}`);
  const listener = createNode(low, node.position);
  return { ...listener, state: { ...listener.state, function: node.state.function } };
}

export function findListeners(
  graph: Graph,
  results: ReadonlyMap<Value, Dict>,
  warn: (message: string) => void,
): Listeners {
  const woken = new Set<Node>();
  const errors = new Map<string, Result>();
  const changed = ({ state }: Node): boolean => hasChanges(results.get(state.tag) ?? new Map());
  const targetsOf = (node: Node, key: string): Node[] =>
    asList(node.low.get(key))
      .flatMap((target) => readTarget(target) ?? [])
      .flatMap(({ kind, pattern }) => {
        const found = graph.find(kind, pattern);
        if (found.length) return found;
        const comment = graph.describeMissing(node, key, kind, pattern);
        const result = toDict({ comment, name: `listen_${kind}:${pattern}`, result: false, changes: {} });
        if (kind === "id") warn(comment);
        else errors.set(`Listen_Error_|-listen_${pattern}_|-listen_${kind}_|-Listen_Error`, result);
        return [];
      });
  for (const node of graph.nodes) {
    if (node.low.has("listen") && targetsOf(node, "listen").some(changed)) woken.add(node);
    if (node.low.has("listen_in") && changed(node))
      for (const target of targetsOf(node, "listen_in")) woken.add(target);
  }
  return { nodes: [...woken].map(listenerFor), errors };
}
