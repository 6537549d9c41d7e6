// A run as people see it: the news that it told, folded into a list of steps.
import type { Counts, News } from "../../shared/functions/journal.ts";
import { ancestors } from "../../shared/steps/journal/entries.ts";

export interface Item {
  /** In ms since the epoch. */
  readonly time: number;
  /** The journal's path that told it. */
  readonly path: string;
  /** `resumed` names the steps that are to be done again. */
  readonly news: News | { readonly kind: "resumed"; readonly again: readonly string[] };
}

export interface StepView {
  readonly path: string;
  readonly id: string;
  readonly function: string;
  /** The step that runs the orchestration that this one is in. */
  readonly parent?: StepView;
  /** The dry run for a `prereq`, which is not a state of its own. */
  readonly isPrediction?: boolean;
  /** `skipped` was ruled out by its requisites, and `blocked` by a failure or a cancel. */
  status: "running" | "changed" | "unchanged" | "would change" | "skipped" | "failed" | "blocked";
  /** Absent for a step that never started. */
  readonly started?: number;
  ended?: number;
  counts?: Counts;
  comment: string;
  readonly lines: string[];
}

export function statusOf({ result, changed }: News & { kind: "ended" }, started: boolean): StepView["status"] {
  if (result === false) return started ? "failed" : "blocked";
  if (result === null) return "would change";
  return changed ? "changed" : started ? "unchanged" : "skipped";
}

export class RunView {
  /** In the order they began. */
  readonly steps = new Map<string, StepView>();
  /** Lines that belong to no step, such as the wait for the run's lock. */
  readonly lines: string[] = [];

  constructor(items: readonly Item[] = []) {
    for (const item of items) this.take(item);
  }

  /** Gives the step that the item is about, if any. */
  take({ time, path, news }: Item): StepView | undefined {
    if (news.kind === "resumed") {
      for (const again of news.again) this.steps.delete(again);
      return undefined;
    }
    if (news.kind === "started") return this.#add(path, news, time);
    if (news.kind === "ended") {
      const step = this.steps.get(path) ?? this.#add(path, news, undefined);
      return Object.assign(step, {
        status: statusOf(news, step.started !== undefined),
        ended: time,
        comment: news.comment,
      });
    }
    if (news.kind !== "line" && news.kind !== "counts") return undefined;
    const step = this.steps.get(path) ?? this.#around(path);
    if (news.kind === "line") (step?.lines ?? this.lines).push(news.text);
    else if (step) step.counts = news.counts;
    return step;
  }

  #around(path: string): StepView | undefined {
    return this.steps.get(ancestors(path).find((above) => this.steps.has(above)) ?? "");
  }

  #add(
    path: string,
    { id, function: name, isPrediction }: Pick<StepView, "id" | "function" | "isPrediction">,
    started?: number,
  ): StepView {
    const parent = this.#around(path);
    const step: StepView = {
      path,
      id,
      function: name,
      isPrediction,
      parent,
      status: "running",
      started,
      comment: "",
      lines: [],
    };
    this.steps.set(path, step);
    return step;
  }
}
