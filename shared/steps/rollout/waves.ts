// Which nodes may leave the balancers next.
import type { View } from "./balancer.ts";

export interface Wave {
  readonly nodes: string[];
  /** Nodes that someone else has taken out. */
  readonly disabled: string[];
}

export interface Limits {
  readonly size: number;
  /** How many servers must stay up, of a backend's total. */
  readonly minAvailable: (total: number) => number;
  /** Nodes that this run took out, before it was resumed. */
  readonly ours: ReadonlySet<string>;
  readonly serverOf: (node: string) => string;
}

export const countUp = ({ servers }: View): number => [...servers.values()].filter((one) => one === "up").length;

/** A node that is not up costs nothing to take, so it may go even when there is no room. */
export function nextWave(waiting: readonly string[], views: readonly View[], limits: Limits): Wave {
  const rooms = views.map((view) => ({ view, left: countUp(view) - limits.minAvailable(view.servers.size) }));
  const wave: Wave = { nodes: [], disabled: [] };
  for (const node of waiting) {
    const where = (condition: string): typeof rooms =>
      rooms.filter(({ view }) => view.servers.get(limits.serverOf(node)) === condition);
    if (where("disabled").length && !limits.ours.has(node)) wave.disabled.push(node);
    else if (wave.nodes.length < limits.size && where("up").every(({ left }) => left > 0)) {
      for (const room of where("up")) room.left -= 1;
      wave.nodes.push(node);
    }
  }
  return wave;
}
