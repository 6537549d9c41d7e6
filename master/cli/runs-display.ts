// Shows a run as it goes: a live list of steps on a terminal, and plain lines anywhere else.
import { defuse, type Style } from "../../shared/output/style.ts";
import { type Item, RunView, type StepView } from "../runs/view.ts";
import { causeLines, clock, describeCounts, fullName, nameWidth, stepRows, timeTaken } from "./runs-format.ts";

export interface Display {
  readonly view: RunView;
  show(items: readonly Item[]): void;
  /** A line of our own. */
  say(text: string): void;
  /** Leaves all that is known on the screen, and stops redrawing. */
  close(): void;
}

function plainLines({ news }: Item, step: StepView | undefined): string[] {
  if (news.kind === "line") return [`${step ? `${fullName(step)}: ` : ""}${defuse(news.text)}`];
  if (!step || news.kind === "counts") return [];
  const name = `${fullName(step)} (${defuse(step.function)})`;
  if (news.kind === "started") return [`${name}: started`];
  const took = step.started === undefined ? "" : ` after ${timeTaken(step, 0)}`;
  const counts = step.counts ? `, ${describeCounts(step.counts)}` : "";
  return [`${name}: ${step.status}${took}${counts}`, ...causeLines(step).map((line) => `  ${line}`)];
}

function plainDisplay(stream: NodeJS.WriteStream | undefined): Display {
  const view = new RunView();
  return {
    view,
    show(items) {
      const lines = items.flatMap((item) =>
        plainLines(item, view.take(item)).map((line) => `${clock(item.time)} ${line}\n`),
      );
      if (lines.length) stream?.write(lines.join(""));
    },
    say: (text) => void stream?.write(`${text}\n`),
    close() {},
  };
}

const REDRAW_MS = 100;
const LAST_LINES = 6;

/** Each step, followed by those of the orchestration that it runs. */
function inTreeOrder(steps: readonly StepView[]): StepView[] {
  const below = new Map(steps.map(({ path }) => [path, [] as StepView[]]));
  const top: StepView[] = [];
  for (const step of steps) (below.get(step.parent?.path ?? "") ?? top).push(step);
  const branch = (step: StepView): StepView[] => [step, ...(below.get(step.path) ?? []).flatMap(branch)];
  return top.flatMap(branch);
}

/** Steps that have ended scroll away like any output. Only those from the first that still runs are redrawn. */
async function liveDisplay(stream: NodeJS.WriteStream, style: Style): Promise<Display> {
  const update = (await import("log-update")).createLogUpdate(stream, { showCursor: true });
  const view = new RunView();
  /** What has not scrolled away yet. */
  const pending = new Set<StepView>();

  function draw(isLast = false): void {
    const layout = { ...style, width: nameWidth(view.steps.values()), now: Date.now() };
    const steps = inTreeOrder([...pending]);
    const running = isLast ? -1 : steps.findIndex(({ status }) => status === "running");
    const settled = steps.splice(0, running < 0 ? steps.length : running);
    for (const step of settled) pending.delete(step);
    if (settled.length) update.persist(settled.flatMap((step) => stepRows(step, layout)).join("\n"));
    if (!steps.length) update.clear();
    else update(steps.flatMap((step) => stepRows(step, { ...layout, lastLines: LAST_LINES })).join("\n"));
  }

  function say(text: string): void {
    draw();
    update.persist(text);
    draw();
  }

  const timer = setInterval(draw, REDRAW_MS).unref();
  return {
    view,
    show(items) {
      for (const item of items) {
        if (item.news.kind === "resumed") draw(true);
        const step = view.take(item);
        if (step) pending.add(step);
        else if (item.news.kind === "line") say(defuse(item.news.text));
      }
    },
    say,
    close() {
      clearInterval(timer);
      draw(true);
    },
  };
}

export function openDisplay(stream: NodeJS.WriteStream | undefined, style: Style): Promise<Display> | Display {
  // The run goes on when its reader has gone, and so does the wait for its exit status.
  stream?.on("error", () => {});
  return stream?.isTTY && process.env.TERM !== "dumb" ? liveDisplay(stream, style) : plainDisplay(stream);
}

/** The list of a run's steps as they are now. */
export function stepList(view: RunView, style: Style): string[] {
  const layout = { ...style, width: nameWidth(view.steps.values()), now: Date.now() };
  const steps = inTreeOrder([...view.steps.values()]);
  return [...view.lines.map((line) => defuse(line)), ...steps.flatMap((step) => stepRows(step, layout))];
}
