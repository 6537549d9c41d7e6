// What the rules find, and how it reads.
import { defuse, paint, type Style } from "../../../shared/output/style.ts";
import type { Data } from "../../../shared/values/value.ts";
import { counted } from "../wording.ts";

export interface Finding {
  readonly severity: "error" | "warning";
  readonly rule: string;
  readonly file?: string;
  readonly line?: number;
  readonly message: string;
  /** How many states it stands for, when a loop wrote several from one line. */
  readonly count: number;
}

/** A place as `describePlace` writes it, after the engine's words on what it was rendering. */
const PLACED = /^(Pillar: .*? failed\. |Rendering SLS '.*?' failed: )?(?:([^\n']+?), line (\d+)|(\S+\.sls)): (.*)$/s;

export function findingOf(rule: string, severity: Finding["severity"], sentence: string): Finding {
  const [, lead = "", lined, line, file = lined, rest = sentence] = PLACED.exec(sentence) ?? [];
  return { severity, rule, file, line: line ? Number(line) : undefined, message: lead + rest, count: 1 };
}

/** In the order of the files, and each once. A loop's warnings differ only in their ids, so the first stands for all. */
export function tidy(findings: readonly Finding[]): Finding[] {
  const distinct = new Map<string, Finding>();
  for (const finding of findings) {
    const { severity, rule, file, line, message } = finding;
    const key = JSON.stringify([rule, file, line, severity === "warning" && line ? "" : message]);
    const first = distinct.get(key);
    distinct.set(key, first ? { ...first, count: first.count + 1 } : finding);
  }
  return [...distinct.values()].sort(
    (a, b) => (a.file ?? "").localeCompare(b.file ?? "", "en") || (a.line ?? 0) - (b.line ?? 0),
  );
}

const errorsIn = (findings: readonly Finding[]): number =>
  findings.filter(({ severity }) => severity === "error").length;

export const hasErrors = (findings: readonly Finding[]): boolean => errorsIn(findings) > 0;

export const findingsData = (findings: readonly Finding[]): Data => ({
  errors: errorsIn(findings),
  warnings: findings.length - errorsIn(findings),
  findings: findings.map((finding) => ({ ...finding, file: finding.file ?? null, line: finding.line ?? null })),
});

function formatFinding({ severity, rule, file, line, message, count }: Finding, style: Style): string {
  const place = file ? `${file}${line ? `:${line}` : ""}: ` : "";
  const [first, ...more] = defuse(message).split("\n");
  const label = paint(style, severity === "error" ? "boldRed" : "boldYellow", severity);
  const head = `${defuse(place)}${label}: ${first} [${rule}${count > 1 ? `, ${count} times` : ""}]`;
  return [head, ...more].join("\n    ");
}

export function formatFindings(findings: readonly Finding[], states: number, style: Style): string {
  const errors = errorsIn(findings);
  const found = `${counted(errors, "error")} and ${counted(findings.length - errors, "warning")}`;
  const summary = `${findings.length ? found : "Nothing found"} in ${counted(states, "state")}.`;
  return [...findings.map((finding) => formatFinding(finding, style)), summary].join("\n");
}
