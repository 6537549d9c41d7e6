// What the page works out from a run's steps.
import type { Run, RunUpdate, RunView, Step } from "../../../api/v1/shapes/runs.ts";

export const standingOf = ({ status, cancel }: Run) => (status === "running" && cancel ? "cancelling" : status);

export function updated(view: RunView, { removed, ...update }: RunUpdate): RunView {
  const steps = new Map(view.steps.map((step) => [step.key, step]));
  for (const key of removed) steps.delete(key);
  for (const step of update.steps) steps.set(step.key, step);
  return { ...update, steps: [...steps.values()] };
}

export interface Placed {
  readonly step: Step;
  readonly depth: number;
}

/** That of their files, but for a step that must come before an earlier one. */
function inRunningOrder(steps: readonly Step[]): Step[] {
  const left = new Map(steps.map((step) => [step.key, step]));
  const ordered: Step[] = [];
  function place(key: string): void {
    const step = left.get(key);
    if (!step) return;
    left.delete(key);
    for (const need of step.needs) place(need.step);
    ordered.push(step);
  }
  for (const { key } of steps.toSorted((a, b) => a.order - b.order)) place(key);
  return ordered;
}

/** In the order that they run, with a nested orchestration's steps after the one that runs it. */
export function outline(steps: readonly Step[]): Placed[] {
  const keys = new Set(steps.map(({ key }) => key));
  const children = new Map<string | undefined, Step[]>();
  for (const step of inRunningOrder(steps)) {
    const parent = keys.has(step.parent ?? "") ? step.parent : undefined;
    if (!children.get(parent)?.push(step)) children.set(parent, [step]);
  }
  const below = (parent: string | undefined, depth: number): Placed[] =>
    (children.get(parent) ?? []).flatMap((step) => [{ step, depth }, ...below(step.key, depth + 1)]);
  return below(undefined, 0);
}

/** The steps of a status that are not merely around another one of it, the first to end first. */
export function innermost(steps: readonly Step[], status: Step["status"]): Step[] {
  const found = steps.filter((step) => step.status === status);
  const parents = new Set(found.map(({ parent }) => parent));
  return found.filter(({ key }) => !parents.has(key)).sort((a, b) => (a.ended ?? 0) - (b.ended ?? 0));
}

/** The step to show until one is chosen. */
export const mostTelling = (steps: readonly Step[]): Step | undefined =>
  innermost(steps, "running")[0] ??
  innermost(steps, "failed")[0] ??
  steps.findLast(({ nodes, started }) => nodes && started) ??
  steps.findLast(({ started }) => started) ??
  steps[0];

export const sourceOf = ({ file, line }: Step): string | undefined => file && (line ? `${file}:${line}` : file);
