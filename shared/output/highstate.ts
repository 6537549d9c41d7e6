// The outputter of state runs and orchestrations.
import { str } from "../values/repr.ts";
import { type Dict, isDict, isList, truthy, type Value } from "../values/value.ts";
import { nested } from "./nested.ts";
import { compress, isStateResult, readResults, type StateResult } from "./state-results.ts";
import { type SummaryOptions, summary } from "./state-summary.ts";
import { type Colour, linesOf, paint } from "./style.ts";

export interface HighstateOptions extends SummaryOptions {
  /** One of `STATE_OUTPUTS`. */
  readonly stateOutput?: string;
  readonly stateVerbose?: boolean;
  readonly tabular?: boolean;
  readonly compressIds?: boolean;
  /** For the `filter` mode: which of True, False and None get one line, and which are left out. */
  readonly terse?: readonly string[];
  readonly exclude?: readonly string[];
}

interface Shown {
  readonly text: string;
  readonly changed: boolean;
}

const MARGIN = " ".repeat(14);
const WARNING_WIDTH = 80;

const inset = (text: string): string => `\n${text.replace(/^/gm, MARGIN)}`;

/** Takes results out of what a runner or a job listing wraps them in. */
function unwrap(data: Dict): Dict {
  for (const name of ["return", "data"]) {
    const inner = data.get(name);
    if (isDict(inner) && ![...inner.values()].some(isStateResult)) return unwrap(inner);
  }
  const [only] = data.size === 1 ? data.values() : [];
  const returned = isDict(only) && only.has("jid") && only.has("fun") ? only.get("return") : undefined;
  if (isDict(returned) && returned.has("data")) return unwrap(returned);
  return new Map([...data].filter(([key, item]) => key !== "retcode" || typeof item !== "number"));
}

/** The results inside an orchestration step's changes, by minion. */
function innerResults({ changes }: StateResult): Dict | undefined {
  if (!isDict(changes)) return undefined;
  const [ret, returned] = [changes.get("ret"), changes.get("return")];
  if (changes.get("out") === "highstate" && isDict(ret)) return ret;
  return isDict(returned) && returned.get("outputter") === "highstate" ? unwrap(returned) : undefined;
}

function showChanges(state: StateResult, options: HighstateOptions): Shown {
  if (!truthy(state.changes)) return { text: "", changed: false };
  const inner = innerResults(state);
  if (!inner) return { text: `\n${nested(state.changes, options, MARGIN.length)}`.trimEnd(), changed: true };
  const hosts = [...inner].map(([host, data]) => showHost(str(host), data, options));
  return { text: hosts.map(({ text }) => inset(text)).join(""), changed: hosts.some(({ changed }) => changed) };
}

function wrapped(text: string): string {
  const lines: string[] = [];
  for (const word of text.trim().split(/\s+/)) {
    const last = lines.at(-1);
    if (last === undefined || MARGIN.length + last.length + 1 + word.length > WARNING_WIDTH) lines.push(word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines.join(`\n${MARGIN}`);
}

function oneLine(state: StateResult, colour: Colour, options: HighstateOptions): string {
  const { module, name, result, fields, warnings } = state;
  const verdict = result === null ? "Differs" : !result ? "Failed" : truthy(state.changes) ? "Changed" : "Clean";
  const timed = options.profile !== false && fields.has("start_time");
  const [started, duration] = [str(fields.get("start_time") ?? ""), str(fields.get("duration") ?? "")];
  const before = warnings.length ? `${paint(options, "boldRed", ["Warnings:", ...warnings].join("\n"))}\n` : "";
  if (options.tabular) {
    const time = timed ? `${started} [${duration.padStart(7)} ms] ` : "";
    const columns = `${module.padStart(10)}.${state.function.padEnd(10)} ${verdict.padEnd(7)}   Name: ${name}`;
    return before + paint(options, colour, time + columns);
  }
  const time = timed ? ` - Started: ${started} - Duration: ${duration} ms` : "";
  const line = ` Name: ${name} - Function: ${module}.${state.function} - Result: ${verdict}${time}`;
  return `${before} ${paint(options, colour, line)}`;
}

function inFull(state: StateResult, colour: Colour, changes: string, options: HighstateOptions): string {
  const { fields, warnings } = state;
  const comment = fields.get("comment") ?? "";
  const rows: [label: string, text: string][] = [
    ["ID", state.id],
    ["Function", `${state.module}.${state.function}`],
  ];
  if (state.name !== state.id) rows.push(["Name", state.name]);
  rows.push(["Result", str(state.result)]);
  const prose = isList(comment) ? comment.map(str).join("\n") : str(comment);
  rows.push(["Comment", prose.trim().replaceAll("\n", `\n${MARGIN}`)]);
  if (options.profile !== false && fields.has("start_time")) {
    rows.push(["Started", str(fields.get("start_time") ?? "")]);
    rows.push(["Duration", fields.has("duration") ? `${str(fields.get("duration") ?? 0)} ms` : ""]);
  }
  return [
    paint(options, colour, "----------"),
    ...rows.map(([label, text]) => `    ${paint(options, colour, `${label.padStart(8)}: ${text}`)}`),
    paint(options, colour, "     Changes:   ") + changes,
    ...(warnings.length ? [`   ${paint(options, "boldRed", ` Warnings: ${wrapped(warnings.join("\n"))}`)}`] : []),
  ].join("\n");
}

function detailOf({ result }: StateResult, changed: boolean, options: HighstateOptions): "none" | "line" | "full" {
  const clean = result === true && !changed;
  if (clean && options.stateVerbose === false) return "none";
  switch (options.stateOutput?.replace(/_id$/, "")) {
    case "terse":
      return "line";
    case "mixed":
      return result === false ? "full" : "line";
    case "changes":
      return clean ? "line" : "full";
    case "filter":
      return options.terse?.includes(str(result)) ? "line" : options.exclude?.includes(str(result)) ? "none" : "full";
    default:
      return "full";
  }
}

function showStates(host: string, data: Dict, options: HighstateOptions): Shown {
  const results = options.compressIds ? compress(readResults(data)) : readResults(data);
  const has = (wanted: boolean | null): boolean => results.some(({ result }) => result === wanted);
  const lines = [paint(options, has(false) ? "red" : has(null) ? "boldYellow" : "green", `${host}:`)];
  let changedStates = 0;
  for (const one of results) {
    const state = options.stateOutput?.endsWith("_id") ? { ...one, name: one.id } : one;
    const { text, changed } = showChanges(state, options);
    if (changed) changedStates += state.changedCount ?? 1;
    const colour = state.result === null ? "boldYellow" : !state.result ? "red" : changed ? "cyan" : "green";
    const detail = detailOf(state, changed, options);
    if (detail === "line") lines.push(oneLine(state, colour, options));
    if (detail === "full") lines.push(inFull(state, colour, text, options));
  }
  lines.push(...summary(host, results, changedStates, options));
  return { text: lines.join("\n"), changed: changedStates > 0 };
}

function showHost(host: string, data: Value, options: HighstateOptions): Shown {
  if (isDict(data) && (data.size === 0 || [...data.values()].some(isStateResult))) {
    return showStates(host, data, options);
  }
  if (isList(data)) {
    const errors = data.map((error) => paint(options, "boldRed", `----------\n    ${str(error)}`));
    const head = [paint(options, "boldRed", `${host}:`), `    ${paint(options, "boldRed", "Data failed to compile:")}`];
    return { text: [...head, ...errors].join("\n"), changed: false };
  }
  const body = isDict(data)
    ? [nested(data, options, 4)]
    : linesOf(str(data)).map((line) => paint(options, "green", `    ${line}`));
  return { text: [paint(options, "cyan", `${host}:`), ...body].join("\n"), changed: true };
}

/** Shows a dict of minion to results. */
export function highstate(data: Dict, options: HighstateOptions): string {
  return [...unwrap(data)].map(([host, results]) => showHost(str(host), results, options).text).join("\n");
}
