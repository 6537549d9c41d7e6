import { UserError } from "../../../shared/errors.ts";
import { type Bound, optional, text } from "../../../shared/functions/args.ts";
import { identifier, literal, type Mysql } from "./client.ts";

export const databaseArguments = {
  name: text("The database."),
  character_set: optional(text("Its default character set.")),
  collate: optional(text("Its default collation.")),
};

export type Database = { readonly character_set: string; readonly collate: string };

export async function findDatabase(mysql: Mysql, name: string): Promise<Database | undefined> {
  const columns = "DEFAULT_CHARACTER_SET_NAME AS character_set, DEFAULT_COLLATION_NAME AS `collate`";
  const [row] = await mysql.rows(
    `SELECT ${columns} FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ${literal(name)}`,
  );
  return row as Database | undefined;
}

export async function writeDatabase(
  mysql: Mysql,
  verb: "CREATE" | "ALTER",
  wish: Bound<typeof databaseArguments>,
): Promise<void> {
  const clauses = Object.entries({ "CHARACTER SET": wish.character_set, COLLATE: wish.collate }).map(([word, value]) =>
    value ? ` ${word} ${identifier(value)}` : "",
  );
  await mysql.run(`${verb} DATABASE ${identifier(wish.name)}${clauses.join("")}`);
}

export function dropStatement(name: string): string {
  if (name === "mysql") throw new UserError("The database mysql holds the server's accounts, and is never removed.");
  return `DROP DATABASE ${identifier(name)}`;
}
