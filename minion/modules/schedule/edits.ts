// The changes to a minion's schedule, for its functions and states alike.
import { messageOf, UserError } from "../../../shared/errors.ts";
import { type Arg, anyValue, flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { ENTRY, readEntry, SETTINGS, whensOf } from "../../../shared/schedule/entry.ts";
import { readExactly } from "../../../shared/schedule/moments.ts";
import { isEnabled } from "../../../shared/schedule/words.ts";
import { asList, type Dict, equal, isDict, toDict, type Value } from "../../../shared/values/value.ts";
import { type Edit, type Editor, editOne } from "../../duties/edit.ts";
import type { Table } from "../../duties/table.ts";

const RENAMED: Record<string, string> = { args: "job_args", kwargs: "job_kwargs" };
const KEYS = Object.keys(ENTRY);
const BOOKINGS = ["run_explicit", "skip_explicit"];

export const name = text("The job's name.");
export const offline = optional(flag("It works with no daemon in any case."), false);
export const persist = optional(flag("Keep the change over a restart."), true);

/** An entry's keys, as arguments. They are kept as written, and checked as a whole. */
export const ITEM: Record<string, Arg<Value | undefined>> = Object.fromEntries(
  Object.entries(ENTRY)
    .filter(([key]) => !BOOKINGS.includes(key))
    .map(([key, { doc }]) => [RENAMED[key] ?? key, optional(anyValue(doc))]),
);
export const aliases = RENAMED;

export const about = (job: string): string => `The scheduled job '${job}'`;

export function find(table: Table, job: string): Dict {
  const entry = SETTINGS.includes(job) ? undefined : table.all.get(job);
  if (entry === undefined) throw new UserError(`There is no scheduled job '${job}'.`);
  return isDict(entry) ? entry : new Map();
}

/** An entry as it is listed and compared. */
export function shown(entry: Dict): Dict {
  const isShown = (key: Value): boolean =>
    key === "name" || (KEYS.includes(String(key)) && !BOOKINGS.includes(String(key)));
  const kept = new Map([...entry].filter(([key, value]) => value !== null && isShown(key)));
  return kept.set("enabled", isEnabled(entry));
}

export type ItemMaker = (given: Readonly<Record<string, unknown>> & { name: string }) => Dict;

/** Gives the way to make an entry of a call's arguments, which throws if the entry could not run. */
export async function itemMaker(context: Context): Promise<ItemMaker> {
  const whens = whensOf(context.grains, await context.pillar.current());
  return (given) => {
    const written = KEYS.map((key): [Value, Value] => [key, (given[RENAMED[key] ?? key] ?? null) as Value]);
    const usual = toDict({ maxrunning: 1, name: given.name, enabled: true, jid_include: true });
    const item = shown(new Map([...usual, ...written.filter(([, value]) => value !== null)]));
    try {
      if (SETTINGS.includes(given.name)) throw new UserError("That name is a setting of the whole schedule.");
      readEntry(given.name, item, whens);
    } catch (error) {
      throw new UserError(`${about(given.name)} cannot be used. ${messageOf(error)}`);
    }
    return item;
  };
}

export const adding = (table: Table, job: string, item: Dict): Edit =>
  editOne(table, job, item, { what: about(job), done: "added" });

/** The entry is replaced as a whole, but for its function if none is given. */
export function modifying(table: Table, given: Parameters<ItemMaker>[0], make: ItemMaker): Edit | string {
  const job = given.name;
  const old = shown(find(table, job));
  const item = make({ ...given, function: given.function ?? old.get("function") });
  if (equal(item, new Map([...toDict({ maxrunning: 1, name: job, jid_include: true }), ...old])))
    return `${about(job)} is as it should be.`;
  return {
    ...editOne(table, job, item, { what: about(job), done: "modified" }),
    changes: { [job]: { old, new: item } },
  };
}

export const removing =
  (job: string): Editor =>
  (table) => {
    find(table, job);
    return editOne(table, job, null, { what: about(job), done: "removed" });
  };

export const enabling =
  (job: string, isOn: boolean): Editor =>
  (table) => {
    const [entry, done] = [find(table, job), isOn ? "enabled" : "disabled"];
    if (isEnabled(entry) === isOn) return `${about(job)} is already ${done}.`;
    return editOne(table, job, new Map(entry).set("enabled", isOn), { what: about(job), done });
  };

/** Adds times to `skip_explicit` and `run_explicit`. */
export const booking =
  (job: string, times: Record<string, string>, time_fmt: string, done: string): Editor =>
  (table) => {
    const entry = new Map(find(table, job));
    for (const [key, time] of Object.entries(times)) {
      readExactly(key, time, time_fmt);
      entry.set(key, [...asList(entry.get(key)), toDict({ time, time_fmt })]);
    }
    return editOne(table, job, entry, { what: `A turn of '${job}'`, done });
  };
