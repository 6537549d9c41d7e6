// Users' own SQL, with its outcome in Salt's shape.
import fs from "node:fs";
import { requireSource } from "../../../shared/files/source.ts";
import { withoutCredentials } from "../../../shared/files/url.ts";
import { listOf, oneOf, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { type Dict, toDict } from "../../../shared/values/value.ts";
import type { Mysql } from "./client.ts";

/** The client's switch for each flag. It always allows several statements. */
const SWITCHES = {
  multi_statements: [],
  multi_results: [],
  local_files: ["--local-infile=1"],
  compress: ["--compress"],
  ignore_space: ["--ignore-spaces"],
};

type Flag = keyof typeof SWITCHES;

export const client_flags = optional(listOf(oneOf(Object.keys(SWITCHES) as Flag[]), "Flags of the connection."), []);

export interface Query {
  readonly database: string;
  readonly client_flags: readonly Flag[];
}

/** Of several statements, the rows are those of the last that gave any, and the counts are summed. */
export async function runQuery(mysql: Mysql, { database, client_flags }: Query, sql: string): Promise<Dict> {
  const began = performance.now();
  const answers = await mysql.with({ connection_db: database }).script(
    sql,
    client_flags.flatMap((flag) => SWITCHES[flag]),
  );
  const seconds = (performance.now() - began) / 1000;
  const table = answers.findLast((answer) => "rows" in answer);
  const counts = answers.flatMap((answer) => ("affected" in answer ? answer.affected : []));
  return toDict({
    "query time": {
      human: seconds < 0.2 ? `${(seconds * 1000).toFixed(1)}ms` : `${seconds.toFixed(2)}s`,
      raw: seconds.toFixed(5),
    },
    ...(table && { "rows returned": table.rows.length, columns: table.columns, results: table.rows }),
    "rows affected": counts.length || !table ? counts.reduce((sum, count) => sum + count, 0) : undefined,
  });
}

export const readSql = async (source: string, context: Context): Promise<string> =>
  decodeText(fs.readFileSync(await requireSource(context, source)), withoutCredentials(source));
