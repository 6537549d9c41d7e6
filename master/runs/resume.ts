import { ancestors, type Entry, forgottenOnResume } from "../../shared/steps/journal/entries.ts";
import type { Batch } from "./records.ts";
import { type Item, RunView, type StepView } from "./view.ts";

/** What a run forgets in order to be tried again, and the news of that. */
export function resumption(entries: readonly Entry[], items: readonly Item[], user: string): Batch {
  const forgotten = forgottenOnResume(entries);
  const kept = new Set(entries.map(({ path }) => path).filter((path) => !forgotten.has(path)));
  const aboveKept = new Set([...kept].flatMap(ancestors));
  const aboveForgotten = new Set([...forgotten].flatMap(ancestors));
  // A step stays in the list if it will be replayed as it was, or lies within one that will.
  const stays = ({ path, started, status }: StepView): boolean =>
    ancestors(path).some((above) => kept.has(above)) ||
    (started !== undefined && status !== "running" && aboveKept.has(path) && !aboveForgotten.has(path));
  const again = [...new RunView(items).steps.values()].filter((step) => !stays(step)).map(({ path }) => path);
  const time = Date.now();
  return {
    erased: [...forgotten],
    items: [
      { time, path: "", news: { kind: "resumed", again } },
      { time, path: "", news: { kind: "line", text: `Resumed by ${user}.` } },
    ],
  };
}
