// What the functions and states of the schedule and of beacons share. They edit files, so they work with no daemon too.
import { UserError } from "../../shared/errors.ts";
import { flag, optional } from "../../shared/functions/args.ts";
import type { Context } from "../../shared/functions/context.ts";
import { change, type Plan, unchanged } from "../../shared/functions/state.ts";
import { withLock } from "../../shared/host/lock.ts";
import type { Data, Dict, Value } from "../../shared/values/value.ts";
import { withDaemon } from "../daemon/socket.ts";
import { type Subject, savedFile } from "./files.ts";
import { Table } from "./table.ts";

export interface Edit {
  /** None removes an entry. */
  readonly entries: Dict;
  readonly changes: Data;
  /** What it is about, and what is done to that: "The job 'x'" and "added". */
  readonly what: string;
  readonly done: string;
}

/** Gives an edit, or says why none is needed. It throws if the edit cannot be made. */
export type Editor = (table: Table) => Edit | string;

export type Answer = { result: boolean; comment: string; changes: Data };

export const test = optional(flag("Only say what would be done."), false);

export const tableOf = async (context: Context, subject: Subject): Promise<Table> =>
  new Table(context.config, subject, await context.pillar.current());

export function editOne(table: Table, name: string, value: Value, edit: Omit<Edit, "entries" | "changes">): Edit {
  if (table.fromPillar.has(name) && !table.own.has(name))
    throw new UserError(`${edit.what} comes from the pillar, so it can be changed only there.`);
  return { entries: new Map([[name, value]]), changes: new Map([[name, edit.done]]), ...edit };
}

/** Switches the whole of a subject on or off. */
export const switching = (subject: Subject, isOn: boolean, what: string): Edit => {
  const done = isOn ? "enabled" : "disabled";
  return { entries: new Map([["enabled", isOn]]), changes: { [subject]: done }, what, done };
};

/** When it returns, a running daemon has taken the change in. */
export async function commit(context: Context, subject: Subject, entries: Dict, save: boolean): Promise<void> {
  const { config } = context;
  const table = new Table(config, subject, new Map());
  await withLock(`${savedFile(config, subject)}.lock`, () => table.change(entries, save));
  await withDaemon(config, (ask) => ask("duties", {}));
}

/** An edit as an execution function makes it. */
export async function answer(
  context: Context,
  subject: Subject,
  { test, persist = false }: { test: boolean; persist?: boolean },
  editor: Editor,
): Promise<Answer> {
  try {
    const edit = editor(await tableOf(context, subject));
    if (typeof edit === "string") return { result: true, comment: edit, changes: {} };
    if (!test) await commit(context, subject, edit.entries, persist);
    return { result: true, comment: `${edit.what} ${test ? "would be" : "was"} ${edit.done}.`, changes: edit.changes };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { result: false, comment: error.message, changes: {} };
  }
}

/** An edit as a state makes it. With `save`, an entry that is right but would not outlast a restart is saved. */
export async function planEdit(
  context: Context,
  subject: Subject,
  { name, save }: { name: string; save: boolean },
  editor: Editor,
): Promise<Plan> {
  const table = await tableOf(context, subject);
  const wanted = editor(table);
  if (typeof wanted === "string" && (!save || table.isSaved(name))) return unchanged(wanted);
  const saving = { entries: new Map(), changes: { [name]: "saved" }, what: `'${name}'`, done: "saved" };
  const { entries, changes, what, done } = typeof wanted === "string" ? saving : wanted;
  const apply = async (): Promise<{ comment: string }> => {
    await commit(context, subject, entries, save);
    return { comment: `${what} was ${done}.` };
  };
  return change(changes, apply, `${what} would be ${done}.`);
}

export function saving(context: Context, subject: Subject, test: boolean): Promise<Answer> {
  const edit = {
    entries: new Map(),
    changes: {},
    what: "Every change",
    done: `saved to ${savedFile(context.config, subject)}`,
  };
  return answer(context, subject, { test, persist: true }, () => edit);
}
