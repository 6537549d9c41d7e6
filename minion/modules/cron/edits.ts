// The changes to a crontab that the states and the functions share.
import { randomInt } from "node:crypto";
import { UserError } from "../../../shared/errors.ts";
import { equal } from "../../../shared/values/value.ts";
import { type Crontab, type Entry, type Job, jobEntry, withEntry } from "./crontab.ts";

export interface Edit {
  /** In the words that the functions answer with. */
  readonly outcome: "new" | "updated" | "present" | "removed" | "absent";
  /** Absent if nothing changes. */
  readonly tab?: Crontab;
}

/** The least and the greatest that `random` picks for each field. Every month has a 28th. */
const RANGES = [
  [0, 59],
  [0, 23],
  [1, 28],
  [1, 12],
  [0, 6],
] as const;

/** A field that was picked at random stays as it was picked. */
function settle(wanted: string, field: number, old: string | undefined): string {
  const span = /^(\d+):(\d+)$/.exec(wanted)?.slice(1).map(Number);
  if (!span && wanted !== "random") return wanted;
  const bounds = span ?? RANGES[field] ?? [];
  const [least, greatest] = [Math.min(...bounds), Math.max(...bounds)];
  const fits = span ? Number(old) >= least && Number(old) <= greatest : old !== "*";
  return old !== undefined && fits ? old : String(randomInt(least, greatest + 1));
}

/** A job is known by its identifier, and one that has none by its command. */
function findJob(
  tab: Crontab,
  cmd: string,
  identifier?: string,
  fits = (_job: Job): boolean => true,
): Entry | undefined {
  const find = (isIt: (job: Job) => boolean): Entry | undefined =>
    tab.entries.find(({ job }) => job && isIt(job) && fits(job));
  const named = identifier ? find((job) => job.identifier === identifier) : undefined;
  return named ?? find((job) => !job.identifier && job.cmd === cmd);
}

export function setJob(tab: Crontab, wanted: Job): Edit {
  const old = findJob(tab, wanted.cmd, wanted.identifier);
  const before = old?.job?.when.length === wanted.when.length ? old.job.when : [];
  const when = wanted.when.map((field, i) => settle(field, i, before[i]));
  const entry = jobEntry({ ...wanted, when, comment: wanted.comment ?? old?.job?.comment });
  if (!entry.job) throw new UserError(`cron cannot read the line '${entry.lines.at(-1)}'.`);
  if (old?.job && equal(jobEntry(old.job).lines, jobEntry(entry.job).lines)) return { outcome: "present" };
  return { outcome: old ? "updated" : "new", tab: withEntry(tab, old, entry) };
}

/** Each field of `when` that is given must be the job's too. */
export function removeJob(
  tab: Crontab,
  cmd: string,
  identifier?: string,
  when: readonly (string | undefined)[] = [],
): Edit {
  const fits = (job: Job): boolean =>
    when.every(
      (field, i) => field === undefined || field === job.when[i] || (field === "random" && job.when[i] !== "*"),
    );
  const old = findJob(tab, cmd, identifier, fits);
  return old ? { outcome: "removed", tab: withEntry(tab, old) } : { outcome: "absent" };
}

export function setVariable(tab: Crontab, name: string, wanted = ""): Edit {
  const value = wanted || '""';
  const old = tab.entries.find(({ variable }) => variable?.name === name);
  if (old?.variable?.value === value) return { outcome: "present" };
  return {
    outcome: old ? "updated" : "new",
    tab: withEntry(tab, old, { lines: [`${name}=${value}`], variable: { name, value } }),
  };
}

export function removeVariable(tab: Crontab, name: string): Edit {
  const entries = tab.entries.filter(({ variable }) => variable?.name !== name);
  return entries.length < tab.entries.length ? { outcome: "removed", tab: { ...tab, entries } } : { outcome: "absent" };
}
