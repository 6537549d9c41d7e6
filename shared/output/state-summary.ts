// The counts that end a minion's part of the highstate outputter.
import { floatRepr } from "../values/repr.ts";
import type { StateResult } from "./state-results.ts";
import { paint, type Style } from "./style.ts";

export interface SummaryOptions extends Style {
  readonly profile?: boolean;
  readonly percentages?: boolean;
}

/** States that ran side by side count as the longest of them. */
function runTime(results: readonly StateResult[]): number {
  let [inTurn, longest] = [0, 0];
  for (const { fields, milliseconds } of results) {
    if (fields.has("__parallel__")) longest = Math.max(longest, milliseconds);
    else inTurn += milliseconds;
  }
  return inTurn + longest;
}

export function summary(
  host: string,
  results: readonly StateResult[],
  changed: number,
  options: SummaryOptions,
): string[] {
  const counted = (result: boolean | null): number =>
    results.reduce((sum, one) => sum + (one.result === result ? one.count : 0), 0);
  const [good, failed, predicted] = [counted(true), counted(false), counted(null)];
  const warned = results.filter(({ warnings }) => warnings.length).length;
  const total = good + failed + predicted;
  const width = "Succeeded: ".length + (total ? String(Math.max(good, failed, predicted, warned)).length : 0);
  const row = (label: string, count: number | string): string =>
    `${label}: ${String(count).padStart(width - label.length - 2)}`;
  const percent = (count: number): string => floatRepr(Number(((count / total) * 100).toFixed(2)));
  const failureColour = failed ? "red" : "cyan";

  const details = [
    ...(predicted ? [paint(options, "boldYellow", `unchanged=${predicted}`)] : []),
    ...(changed ? [paint(options, "green", `changed=${changed}`)] : []),
  ];
  const lines = [
    paint(options, "cyan", `\nSummary for ${host}\n${"-".repeat(width)}`),
    paint(options, "green", row("Succeeded", good + predicted)) + (details.length ? ` (${details.join(", ")})` : ""),
    paint(options, failureColour, row("Failed", failed)),
  ];
  if (options.percentages && total) {
    lines.push(paint(options, "green", row("Success %", percent(good + predicted))));
    lines.push(paint(options, failureColour, row("Failure %", percent(failed))));
  }
  if (warned) lines.push(paint(options, "boldRed", row("Warnings", warned)));
  lines.push(paint(options, "cyan", `${"-".repeat(width)}\nTotal states run: ${String(total).padStart(width - 7)}`));
  if (options.profile !== false) {
    const time = runTime(results);
    const [amount, unit] = time > 999 ? [time / 1000, "s"] : [time, "ms"];
    lines.push(paint(options, "cyan", `Total run time: ${amount.toFixed(3).padStart(width - 5)} ${unit}`));
  }
  return lines;
}
