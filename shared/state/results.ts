// Salt's result of one state.
import type { Report } from "../functions/state.ts";
import { str } from "../values/repr.ts";
import { asList, type Dict, float, isDict, toValue, truthy, type Value } from "../values/value.ts";
import type { Node } from "./graph.ts";

export type Result = Dict;

export const hasFailed = (result: Result): boolean => result.get("result") === false;
export const hasChanges = (result: Result): boolean => truthy(result.get("changes"));
export const commentOf = (result: Result): string => str(result.get("comment") ?? "");

export function addWarnings(result: Result, warnings: readonly string[]): Result {
  return warnings.length ? result.set("warnings", [...asList(result.get("warnings")), ...warnings]) : result;
}

/** The four fields that every result has, and what the report adds to them. */
export function resultOf({ low }: Node, report: Report): Result {
  const changes = report.liveChanges ?? toValue(report.changes) ?? new Map();
  const result: Result = new Map<Value, Value>()
    .set("name", low.get("name") ?? null)
    .set("changes", isDict(changes) ? changes : new Map([["ret", changes]]))
    .set("result", report.result === undefined ? true : report.result)
    .set("comment", report.comment ?? "");
  for (const key in report.extra) if (report.extra[key] !== undefined) result.set(key, toValue(report.extra[key]));
  return addWarnings(result, report.warnings ?? []);
}

/** Milliseconds since 1970, with their fraction. */
export const now = (): number => performance.timeOrigin + performance.now();

/** Many states start in the same second. */
let clock = { second: Number.NaN, text: "" };

function timeOfDay(time: number): string {
  const second = Math.floor(time / 1000);
  if (second !== clock.second) clock = { second, text: new Date(time).toTimeString().slice(0, 8) };
  return `${clock.text}.${String(Math.floor((time % 1000) * 1000)).padStart(6, "0")}`;
}

/** Adds where the state came from, when it started and how long it took. */
export const stamp = ({ low, state }: Node, result: Result, started = now()): Result =>
  result
    .set("__sls__", low.get("__sls__") ?? null)
    .set("start_time", timeOfDay(started))
    .set("duration", float(Math.round((now() - started) * 1000) / 1000))
    .set("__id__", state.id);

export const labelOf = ({ state }: Node): string => (state.sls ? `${state.sls}.${state.id}` : state.id);
