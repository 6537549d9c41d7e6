import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { type Apply, change, type Plan, unchanged } from "../../../shared/functions/state.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, isDict, type Value } from "../../../shared/values/value.ts";
import { type Mysql, mysqlState } from "./client.ts";
import { findDatabase } from "./databases.ts";
import { client_flags, readSql, runQuery } from "./query.ts";

const common = {
  name: text("A name for the state."),
  database: text("The database to run it in."),
  output: optional(text("Where to keep the outcome: `grain`, or a file's path.")),
  grain: optional(text("The grain, for `output: grain`.")),
  key: optional(text("A key inside that grain.")),
  overwrite: optional(flag("With False, nothing runs once the grain or the file exists."), true),
  check_db_exists: optional(flag("Look for the database first."), true),
  client_flags,
};

type Args = Bound<typeof common>;

interface Keeper {
  readonly name: string;
  readonly isFilled: boolean;
  keep(outcome: Dict): unknown;
}

function keeperOf({ output, grain, key }: Args, context: Context): Keeper | undefined {
  if (output === undefined) return undefined;
  if (output !== "grain") {
    const lines = (outcome: Dict): string[] =>
      (outcome.has("results") ? (outcome.get("results") as Dict[]) : [outcome]).flatMap((row) =>
        [...row].map(([column, value]) => `${str(column)}:${str(value)}\n`),
      );
    return {
      name: output,
      isFilled: fs.existsSync(output),
      keep: (outcome) => replaceFile(output, lines(outcome).join("")),
    };
  }
  if (!grain) throw new UserError("'output: grain' needs the argument 'grain'.");
  const old = context.grains.get(grain);
  const set = (value: Value): Promise<Value> => call(context, "grains.setval", [grain, value]);
  if (key === undefined) return { name: `grain: ${grain}`, isFilled: old !== undefined, keep: set };
  const keys: Dict = isDict(old) ? old : new Map();
  return {
    name: `grain: ${grain}:${key}`,
    isFilled: keys.has(key),
    keep: (outcome) => set(new Map(keys).set(key, outcome)),
  };
}

function withNamedRows(outcome: Dict): Dict {
  const columns = asList(outcome.get("columns"));
  const named = (row: Value): Dict => new Map(asList(row).map((value, i) => [columns[i] ?? null, value]));
  return outcome.has("results") ? outcome.set("results", asList(outcome.get("results")).map(named)) : outcome;
}

function planQuery(args: Args, mysql: Mysql, context: Context, sql: () => Promise<string>): Plan {
  const keeper = keeperOf(args, context);
  if (keeper?.isFilled && !args.overwrite) return unchanged(`Nothing was run, as there is already ${keeper.name}.`);
  const apply: Apply = async () => {
    if (args.check_db_exists && !(await findDatabase(mysql, args.database))) {
      throw new UserError(`There is no database ${args.database}.`);
    }
    const outcome = withNamedRows(await runQuery(mysql, args, await sql()));
    await keeper?.keep(outcome);
    return { changes: { query: keeper ? `Executed. Output into ${keeper.name}` : "Executed" }, comment: str(outcome) };
  };
  return change({}, apply, `The SQL would be run in ${args.database}.`);
}

export const run = mysqlState({
  summary: "Run SQL in a MySQL or MariaDB database.",
  args: { ...common, query: text("The SQL.") },
  plan: async (args, mysql, context) => planQuery(args, mysql, context, async () => args.query),
});

export const run_file = mysqlState({
  summary: "Run a file of SQL in a MySQL or MariaDB database.",
  args: {
    ...common,
    query_file: text("A salt://, http(s):// or local path."),
    saltenv: optional(text("The file's environment.")),
  },
  plan: async (args, mysql, context) =>
    planQuery(args, mysql, context, () =>
      readSql(args.query_file, { ...context, saltenv: args.saltenv ?? context.saltenv }),
    ),
});
