// A run's news, folded into what the dashboard draws. A replay tells some news again, which changes nothing here.
import type { Detail, Outlined } from "../../../../shared/functions/journal.ts";
import { ancestors } from "../../../../shared/steps/journal/entries.ts";
import { type Item, statusOf } from "../../../runs/view.ts";
import type { Line, RolloutNode, Step } from "../shapes/runs.ts";

export type SentJob = Extract<Detail, { kind: "job" }>;

export interface Tile {
  readonly step: Omit<Step, "nodes">;
  /** The path of the orchestration that outlined it. A listener, or the dry run for a `prereq`, has none. */
  readonly outline?: string;
  readonly jobs: Map<string, SentJob>;
  /** `path` is that of the attempt that told of them. */
  rollout?: { readonly path: string; readonly nodes: Map<string, RolloutNode> };
  /** How many items had come when it last changed. */
  changed: number;
}

const MOST_LINES = 200;

export class Board {
  readonly tiles = new Map<string, Tile>();
  /** Each dropped key, with how many items had come by then. */
  readonly removed = new Map<string, number>();
  readonly lines: Line[] = [];
  /** How many items have come. */
  count = 0;
  /** How many had come when it was last resumed. */
  resumed = 0;
  #orders = 0;

  take(items: readonly Item[]): this {
    for (const item of items) {
      this.count++;
      this.#take(item);
    }
    return this;
  }

  /** The innermost step at or around a path. */
  around(path: string): Tile | undefined {
    return this.tiles.get([path, ...ancestors(path)].find((above) => this.tiles.has(above)) ?? "");
  }

  #take({ time, path, news }: Item): void {
    if (news.kind === "resumed") {
      this.resumed = this.count;
      for (const key of news.again) this.#forget(key);
    } else if (news.kind === "outline") this.#outline(path, news.steps);
    else {
      const isOwn = news.kind === "started" || news.kind === "ended";
      const tile = isOwn ? (this.tiles.get(path) ?? this.#add({ ...news, path, needs: [] })) : this.around(path);
      if (tile) this.#change(tile, time, path, news);
      else if (news.kind === "line") this.lines.push({ time, text: news.text });
    }
  }

  #change(tile: Tile, time: number, path: string, news: Item["news"]): void {
    const { step } = tile;
    tile.changed = this.count;
    if (news.kind === "started") Object.assign(step, { status: "running", started: time });
    else if (news.kind === "ended") {
      Object.assign(step, { status: statusOf(news, step.started !== undefined), ended: time, comment: news.comment });
    } else if (news.kind === "line") step.lines = [...step.lines.slice(1 - MOST_LINES), { time, text: news.text }];
    else if (news.kind === "counts") step.counts = news.counts;
    else if (news.kind === "job") tile.jobs.set(news.jid, news);
    else if (news.kind === "nodes") {
      for (const { minion, status, cause } of news.nodes) Object.assign(nodeOf(tile, path, minion), { status, cause });
    } else if (news.kind === "phase") {
      const { phases } = nodeOf(tile, path, news.minion);
      const phase = phases[news.number] ?? { phase: news.phase, started: time };
      if (news.number >= phases.length) phases.push(phase);
      if (news.end && !phase.ended) Object.assign(phase, { ended: time, failed: news.end === "failed" });
    }
  }

  #add({ path, id, function: name, file, line, needs }: Outlined, outline?: string, order = this.#orders++): Tile {
    const parent = this.around(ancestors(path)[0] ?? "")?.step.key;
    const facts = { key: path, order, parent, id, function: name, file, line, needs: [...needs] };
    const tile: Tile = {
      step: { ...facts, status: "waiting", comment: "", lines: [] },
      outline,
      jobs: new Map(),
      changed: this.count,
    };
    this.tiles.set(path, tile);
    this.removed.delete(path);
    return tile;
  }

  #outline(outline: string, steps: readonly Outlined[]): void {
    const paths = new Set(steps.map(({ path }) => path));
    for (const [key, tile] of this.tiles) if (tile.outline === outline && !paths.has(key)) this.#remove(key);
    for (const outlined of steps) {
      const known = this.tiles.get(outlined.path);
      if (known?.outline !== undefined) continue;
      const tile = this.#add(outlined, outline);
      // The first release began this run, and told only of the steps that had started.
      if (known) {
        const { status, started, ended, comment, lines, counts } = known.step;
        Object.assign(tile.step, { status, started, ended, comment, lines, counts });
      }
    }
  }

  /** The step is to be done again. */
  #forget(key: string): void {
    const { step, outline } = this.tiles.get(key) ?? {};
    if (step && outline !== undefined) this.#add({ ...step, path: key }, outline, step.order);
    else this.#remove(key);
  }

  #remove(key: string): void {
    if (this.tiles.delete(key)) this.removed.set(key, this.count);
  }
}

function nodeOf(tile: Tile, path: string, minion: string): RolloutNode {
  if (tile.rollout?.path !== path) tile.rollout = { path, nodes: new Map() };
  const node = tile.rollout.nodes.get(minion) ?? { minion, status: "waiting", phases: [] };
  tile.rollout.nodes.set(minion, node);
  return node;
}
