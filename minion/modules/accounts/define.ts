import type { ArgTable, Bound } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import type { Data } from "../../../shared/values/value.ts";
import { Accounts } from "./database.ts";

type Work<Table extends ArgTable, Result> = (accounts: Accounts, args: Bound<Table>) => Promise<Result>;

const rootOf = ({ root }: Record<string, unknown>): string | undefined => (typeof root === "string" ? root : undefined);

/** A function that reads the accounts, below its argument `root` if it has one. */
export const reading = <const Table extends ArgTable>(
  summary: string,
  args: Table,
  read: Work<Table, Data>,
): FunctionDefinition<Table> =>
  defineFunction({
    summary,
    effect: "reads",
    args,
    run: (bound, context) => read(new Accounts(context, rootOf(bound)), bound),
  });

/** A function that changes them, and gives True or fails with the program's own words. */
export const changing = <const Table extends ArgTable>(
  summary: string,
  args: Table,
  write: Work<Table, void>,
): FunctionDefinition<Table> =>
  defineFunction({
    summary,
    args,
    async run(bound, context) {
      await write(new Accounts(context, rootOf(bound)), bound);
      return true;
    },
  });

/** Each entry in turn: a directory may hold thousands, and each may need a process. */
export async function each(names: readonly string[], read: (name: string) => Promise<Data>): Promise<Data[]> {
  const all: Data[] = [];
  for (const name of names) all.push(await read(name));
  return all;
}
