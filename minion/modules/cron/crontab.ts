// A crontab in the layout that Salt gives it, so that either program can take over from the other. What lies above the
// marker is the user's own. Below it, a line that no edit touches stays exactly as it is.
import { joinLines, splitLines } from "../file/text-file.ts";

const MARKER = "# Lines below here are managed by Salt, do not edit";
const IDENTIFIER = "SALT_CRON_IDENTIFIER:";
const DISABLED = "#DISABLED#";

export interface Job {
  /** The five fields of a time, or one word such as `@reboot`. */
  readonly when: readonly string[];
  readonly cmd: string;
  readonly identifier?: string;
  readonly comment?: string;
  readonly commented: boolean;
}

export interface Entry {
  readonly lines: readonly string[];
  readonly job?: Job;
  readonly variable?: { readonly name: string; readonly value: string };
}

export interface Crontab {
  readonly own: readonly string[];
  readonly entries: readonly Entry[];
}

export const isSpecial = (job: Job): boolean => job.when.length === 1;

function readJob(line: string, comments: readonly string[]): Job | undefined {
  const commented = line.startsWith(DISABLED);
  const rest = line.slice(commented ? DISABLED.length : 0).trim();
  const [, when, cmd] = /^(@\w+|[\d*~]\S*(?:\s+\S+){4})\s+(.+)$/.exec(rest) ?? [];
  if (!when || !cmd) return undefined;
  const [comment, identifier] = comments
    .map((one) => one.replace(/^[# ]+/, "").trimEnd())
    .join("\n")
    .split(IDENTIFIER);
  const [own, ...later] = identifier?.split("\n") ?? [];
  const text = comments.length ? [comment?.trimEnd(), ...later].join("\n") : undefined;
  return { when: when.split(/\s+/), cmd, identifier: own || undefined, comment: text, commented };
}

function readEntries(lines: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  let comments: string[] = [];
  for (const line of lines) {
    const job = readJob(line, comments);
    if (!job && line.startsWith("#")) {
      comments.push(line);
      continue;
    }
    const [, name, value = ""] = /^\s*([^\s=#]+)\s*=\s*(.*)$/.exec(line) ?? [];
    if (job) entries.push({ lines: [...comments, line], job });
    else
      entries.push(
        { lines: comments },
        { lines: [line], variable: name ? { name, value: value.trimEnd() } : undefined },
      );
    comments = [];
  }
  return [...entries, { lines: comments }].filter((entry) => entry.lines.length);
}

export function parseCrontab(text: string): Crontab {
  const lines = splitLines(text);
  const marker = lines.findIndex((line) => line.trimEnd() === MARKER);
  if (marker < 0) return { own: lines, entries: [] };
  return { own: lines.slice(0, marker), entries: readEntries(lines.slice(marker + 1)) };
}

export const crontabText = ({ own, entries }: Crontab): string =>
  joinLines([...own, MARKER, ...entries.flatMap(({ lines }) => lines)]);

/** Its `job` is as it will be read back. */
export function jobEntry({ when, cmd, identifier, comment, commented }: Job): Entry {
  const heading = [comment?.trimEnd(), identifier && IDENTIFIER + identifier].filter(Boolean).join(" ");
  const comments = splitLines(heading).map((line) => `# ${line}`.trimEnd());
  const line = `${commented ? DISABLED : ""}${when.join(" ")} ${cmd}`;
  return { lines: [...comments, line], job: readJob(line, comments) };
}

/** Variables come first, as they reach only the jobs below them; then timed jobs; then special ones. */
function rank({ job, variable }: Entry): number {
  if (job) return isSpecial(job) ? 2 : 1;
  return variable ? 0 : -1;
}

/** Puts `entry` in the place of `old`, or in that of its kind. With no `entry`, removes `old`. */
export function withEntry(tab: Crontab, old: Entry | undefined, entry?: Entry): Crontab {
  const entries = tab.entries.flatMap((one) => (one === old ? (entry ?? []) : one));
  if (entry && !old) {
    const later = entries.findIndex((one) => rank(one) > rank(entry));
    entries.splice(later < 0 ? entries.length : later, 0, entry);
  }
  return { ...tab, entries };
}
