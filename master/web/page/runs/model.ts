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

/** In the order of their files, with a nested orchestration's steps after the one that runs it. */
export function outline(steps: readonly Step[]): Placed[] {
  const keys = new Set(steps.map(({ key }) => key));
  const children = new Map<string | undefined, Step[]>();
  for (const step of steps.toSorted((a, b) => a.order - b.order)) {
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
