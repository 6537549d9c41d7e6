// How runs and their steps read, on a terminal and in a log.
import type { Counts } from "../../shared/functions/journal.ts";
import { type Colour, defuse, paint, type Style } from "../../shared/output/style.ts";
import type { RunState } from "../runs/runs.ts";
import type { RunView, StepView } from "../runs/view.ts";

const LOOKS: Record<StepView["status"], { mark: string; colour: Colour }> = {
  running: { mark: "▸", colour: "boldBlue" },
  changed: { mark: "✓", colour: "cyan" },
  unchanged: { mark: "✓", colour: "green" },
  "would change": { mark: "~", colour: "boldYellow" },
  skipped: { mark: "·", colour: "green" },
  failed: { mark: "✗", colour: "boldRed" },
  blocked: { mark: "·", colour: "red" },
};

const WIDEST_NAME = 44;
const FUNCTION_WIDTH = 16;

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (seconds < 60) return `${(ms / 1000).toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

/** In this machine's time zone. */
export function clock(time: number, withDate = false): string {
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString();
  return local.slice(withDate ? 0 : 11, 19).replace("T", " ");
}

export const stamp = (time: number | undefined): string | null =>
  time === undefined ? null : new Date(time).toISOString();

export function describeCounts({ total, running, succeeded, failed }: Counts): string {
  const more = [failed ? `${failed} failed` : [], running ? `${running} pending` : []].flat();
  return [`${succeeded}/${total} ok`, ...more].join(", ");
}

const oneLine = (text: string): string => defuse(text.replace(/\s+/g, " "));

const depthOf = ({ parent }: StepView): number => (parent ? depthOf(parent) + 1 : 0);

export const fullName = ({ parent, id }: StepView): string => `${parent ? `${fullName(parent)} > ` : ""}${oneLine(id)}`;

export const timeTaken = ({ started, ended }: StepView, now: number): string =>
  started === undefined ? "" : duration((ended ?? now) - started);

/** Only a failure's comment is worth its lines. */
export const causeLines = ({ status, comment }: StepView): string[] =>
  status === "failed" || status === "blocked" ? comment.split("\n").map((line) => defuse(line)) : [];

export const nameWidth = (steps: Iterable<StepView>): number =>
  Math.min(
    WIDEST_NAME,
    [...steps].reduce((widest, step) => Math.max(widest, 2 * depthOf(step) + step.id.length), 24),
  );

export interface Layout extends Style {
  readonly width: number;
  readonly now: number;
  /** How many of its lines a running step shows. */
  readonly lastLines?: number;
}

/** A step's row, and below it what it said and why it failed. */
export function stepRows(step: StepView, layout: Layout): string[] {
  const { mark, colour } = LOOKS[step.status];
  const indent = "  ".repeat(depthOf(step));
  // Earlier rows have scrolled away and cannot be widened, so a long function takes its room from the name's padding.
  const called = oneLine(step.function).padEnd(FUNCTION_WIDTH);
  const room = layout.width - indent.length - (called.length - FUNCTION_WIDTH);
  const row = [
    `${indent}${paint(layout, colour, mark)} ${oneLine(step.id).padEnd(room)}`,
    called,
    paint(layout, colour, step.status.padEnd(12)),
    timeTaken(step, layout.now).padStart(7),
    step.counts ? describeCounts(step.counts) : "",
  ];
  const said = step.lines.slice(step.status === "running" && layout.lastLines ? -layout.lastLines : 0).map(oneLine);
  const below = [...said, ...causeLines(step).map((line) => paint(layout, "red", line))];
  return [row.join("  ").trimEnd(), ...below.map((line) => `${indent}    ${line}`)];
}

export const heading = ({ id, title, user, started }: RunState): string =>
  `Run ${id}: ${oneLine(title)}, started by ${oneLine(user)} at ${clock(started, true)}`;

export function condition({ status, cancel, waits }: RunState): string {
  if (status !== "running") return status;
  return cancel ? "cancelling" : waits.length ? "queued" : status;
}

export const describeLocks = ({ holds, waits }: RunState): string =>
  oneLine(
    [
      ...holds.map((name) => `holds ${name}`),
      ...waits.map(({ name, behind }) => `waits for ${name}, behind ${behind[0]}`),
    ].join("; "),
  );

/** The last words on a run that has ended. */
export function verdict(run: RunState, view: RunView, style: Style): string[] {
  const steps = [...view.steps.values()].filter(({ parent, isPrediction }) => !parent && !isPrediction);
  const tally = Object.keys(LOOKS).flatMap((status) => {
    const count = steps.filter((step) => step.status === status).length;
    return count ? `${count} ${status === "running" ? "unfinished" : status}` : [];
  });
  const how = {
    succeeded: "succeeded in",
    failed: "failed after",
    cancelled: "was cancelled after",
    running: "has run",
  };
  const took = duration((run.ended ?? Date.now()) - run.started);
  const line = `Run ${run.id} ${how[run.status]} ${took}${tally.length ? `: ${tally.join(", ")}` : ""}.`;
  if (run.status === "succeeded") return [paint(style, "boldGreen", line)];
  const retry = steps.length ? [`To go on from where it stopped: master runs resume ${run.id}`] : [];
  return [paint(style, "boldRed", line), ...retry];
}

export function runTable(runs: readonly RunState[], now: number): string {
  const rows = runs.map((run) => [
    run.id,
    condition(run),
    clock(run.started, true),
    duration((run.ended ?? now) - run.started),
    oneLine(run.user),
    oneLine(run.title),
    describeLocks(run),
  ]);
  return table([["ID", "STATUS", "STARTED", "TOOK", "USER", "RUN", "LOCKS"], ...rows]);
}

export function table(all: readonly (readonly string[])[]): string {
  const widths = all[0]?.map((_, column) => Math.max(...all.map((row) => row[column]?.length ?? 0))) ?? [];
  return all
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
