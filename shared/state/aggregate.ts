// `aggregate`: which later states may do their work together with the one at hand.
import type { Context } from "../functions/context.ts";
import { isList } from "../values/value.ts";
import { type Binding, prepare } from "./arguments.ts";
import type { Graph, Node } from "./graph.ts";
import { GUARDS } from "./keywords.ts";
import { hasSlots } from "./slots.ts";
import { stateOptions } from "./state.options.ts";

/** A state that has one of these must be applied by itself, at its own turn. */
const PERSONAL = [...GUARDS, "runas", "umask", "parallel"];

export class Aggregator {
  readonly #joined = new Set<Node>();

  /** `isFree` tells whether a state is yet to run, and its requisites already let it. */
  constructor(
    private readonly graph: Graph,
    private readonly context: Context,
    private readonly isFree: (node: Node) => boolean,
  ) {}

  async companionsOf(node: Node): Promise<Binding[]> {
    const wanted = node.low.get("aggregate") ?? stateOptions.read(this.context.config).state_aggregate;
    if (this.#joined.has(node) || node.low.get("aggregate") === false) return [];
    const isWanted = wanted === true || (isList(wanted) && wanted.includes(node.module));
    const bindings: Binding[] = [];
    for (const other of this.graph.nodes) {
      if (other === node || other.state.function !== node.state.function || !this.#mayJoin(other)) continue;
      // The states of one `names` were written as one, so they join unasked.
      if (!isWanted && other.state.id !== node.state.id) continue;
      const binding = await prepare(other, this.context);
      if (Array.isArray(binding) || binding.faults.length || [...binding.written.values()].some(hasSlots)) continue;
      this.#joined.add(other);
      bindings.push(binding);
    }
    return bindings;
  }

  #mayJoin(node: Node): boolean {
    const isPersonal = node.low.get("aggregate") === false || PERSONAL.some((key) => node.low.has(key));
    return !isPersonal && !this.#joined.has(node) && this.isFree(node);
  }
}
