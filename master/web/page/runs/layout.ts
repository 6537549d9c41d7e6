// Places a run's steps from left to right.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { Step } from "../../../api/v1/shapes/runs.ts";

export const BOX = { width: 196, height: 54 };

export interface Arrow {
  readonly from: string;
  readonly to: string;
  /** Absent for `require`, which goes without saying. */
  readonly label?: string;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  /** Each step's top left corner. */
  readonly corners: ReadonlyMap<string, Point>;
  readonly arrows: readonly (Arrow & { readonly path: string; readonly middle: Point })[];
}

/** One for each pair of steps. A nested orchestration's first steps hang from the step that runs it. */
export function arrowsOf(steps: readonly Step[]): Arrow[] {
  const keys = new Set(steps.map(({ key }) => key));
  return steps.flatMap(({ key: to, needs, parent }): Arrow[] => {
    const before = [...new Set(needs.map(({ step }) => step))].filter((from) => from !== to && keys.has(from));
    if (!before.length && parent && keys.has(parent)) return [{ from: parent, to, label: "runs" }];
    return before.map((from) => {
      const named = needs.filter(({ step, requisite }) => step === from && requisite !== "require");
      return { from, to, label: named.map(({ requisite }) => requisite).join(", ") || undefined };
    });
  });
}

/** Leaves and reaches each point on the level. */
const curve = (points: readonly Point[]): string =>
  points
    .map(({ x, y }, i) => {
      const last = points[i - 1];
      return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join("");

/** Of a layout and its mirror image dagre may give either, and earlier steps belong at the top. */
function isUpsideDown(centres: readonly Partial<Point>[]): boolean {
  const pairs = centres.flatMap(({ x, y = 0 }, i) =>
    centres.slice(i + 1).map((later) => (later.x === x ? Math.sign((later.y ?? 0) - y) : 0)),
  );
  return pairs.reduce((sum, sign) => sum + sign, 0) < 0;
}

export function draw(keys: readonly string[], arrows: readonly Arrow[]): Drawing {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 16, ranksep: 48, edgesep: 16, marginx: 20, marginy: 20 });
  for (const key of keys) graph.setNode(key, { ...BOX });
  for (const { from, to, label } of arrows)
    graph.setEdge(from, to, label ? { width: label.length * 6, height: 14, labelpos: "c" } : {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const isMirrored = isUpsideDown(keys.map((key) => graph.node(key)));
  const upright = ({ x = 0, y = 0 }: Partial<Point>): Point => ({ x, y: isMirrored ? height - y : y });
  function beside(key: string, across: number, down = 0): Point {
    const { x, y } = upright(graph.node(key));
    return { x: x + across, y: y + down };
  }
  return {
    width,
    height,
    corners: new Map(keys.map((key) => [key, beside(key, -BOX.width / 2, -BOX.height / 2)])),
    arrows: arrows.map((arrow) => {
      const [start, end] = [beside(arrow.from, BOX.width / 2), beside(arrow.to, -BOX.width / 2 - 2)];
      const { points = [], x, y } = graph.edge(arrow.from, arrow.to);
      const bends = points.length > 3 || arrow.label ? points.slice(1, -1).map(upright) : [];
      return { ...arrow, path: `${curve([start, ...bends, end])}m-4 -4l4 4l-4 4`, middle: upright({ x, y }) };
    }),
  };
}
