import { type ArgTable, type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { FunctionDefinition } from "../../../shared/functions/function.ts";
import type { Data } from "../../../shared/values/value.ts";
import {
  accountName,
  credentialArguments,
  findAccount,
  hasCredentials,
  host,
  passwords,
  socketLogin,
  writeAccount,
} from "./accounts.ts";
import { AccessDeniedError, type Connection, identifier, Mysql, notes } from "./client.ts";
import { connection } from "./connection.ts";
import { databaseArguments, dropStatement, findDatabase, writeDatabase } from "./databases.ts";
import { grantArguments, runGrant, showGrants, ssl_option, statementsToGrant, statementsToRevoke } from "./grants.ts";
import { client_flags, readSql, runQuery } from "./query.ts";

const onServer =
  (effect: "reads" | "writes") =>
  <const Table extends ArgTable>(
    summary: string,
    args: Table,
    run: (mysql: Mysql, args: Bound<Table>, context: Context) => Promise<Data>,
  ): FunctionDefinition => ({
    ...{ summary, notes, effect, args: { ...args, ...connection } },
    run: (bound, context) => run(new Mysql(context, bound as Connection), bound as Bound<Table>, context),
  });
const [reading, writing] = [onServer("reads"), onServer("writes")];
const done = (): boolean => true;

const database = text("The database.");

export const query = writing(
  "Run SQL. Values are text or None; a result with no rows has no `columns`.",
  { database, query: text("The SQL."), client_flags },
  (mysql, args) => runQuery(mysql, args, args.query),
);
export const file_query = writing(
  "Run a file of SQL, and give the last result.",
  { database, file_name: text("A salt://, http(s):// or local path."), client_flags },
  async (mysql, args, context) => runQuery(mysql, args, await readSql(args.file_name, context)),
);

export const version = reading(
  "The server's version.",
  {},
  async (mysql) => (await mysql.column("SELECT VERSION()"))[0],
);
export const status = reading(
  "The server's counters.",
  {},
  async (mysql) => new Map((await mysql.rows("SHOW STATUS")).map((row) => [row.Variable_name ?? "", row.Value])),
);
export const showvariables = reading("A session's variables.", {}, (mysql) => mysql.rows("SHOW VARIABLES"));
export const showglobal = reading("The global variables.", {}, (mysql) => mysql.rows("SHOW GLOBAL VARIABLES"));
export const processlist = reading("The server's sessions.", {}, (mysql) => mysql.rows("SHOW FULL PROCESSLIST"));

const named = { name: database };
const hasDatabase = async (mysql: Mysql, { name }: { name: string }): Promise<boolean> =>
  Boolean(await findDatabase(mysql, name));

export const db_list = reading("The databases' names.", {}, (mysql) => mysql.column("SHOW DATABASES"));
export const db_exists = reading("Whether a database exists.", named, hasDatabase);
export const db_get = reading(
  "A database's character set and collation.",
  named,
  async (mysql, { name }) => (await findDatabase(mysql, name)) ?? {},
);
export const db_tables = reading(
  "A database's tables, or False if there is no such database.",
  named,
  async (mysql, args) => (await hasDatabase(mysql, args)) && mysql.column(`SHOW TABLES IN ${identifier(args.name)}`),
);
export const db_create = writing(
  "Create a database. Gives False if it exists.",
  databaseArguments,
  async (mysql, args) => !(await hasDatabase(mysql, args)) && writeDatabase(mysql, "CREATE", args).then(done),
);
export const alter_db = writing("Change a database's character set or collation.", databaseArguments, (mysql, args) =>
  writeDatabase(mysql, "ALTER", args).then(done),
);
export const db_remove = writing(
  "Remove a database. Gives False if there is none.",
  named,
  async (mysql, args) => (await hasDatabase(mysql, args)) && mysql.run(dropStatement(args.name)).then(done),
);

const account = { user: text("The user."), host };
const passwordless = optional(flag("Only if it has no password."), false);

export const user_list = reading("The accounts.", {}, (mysql) => mysql.rows("SELECT User, Host FROM mysql.user"));
export const user_info = reading(
  "An account's row of mysql.user, or False.",
  account,
  async (mysql, args) => (await findAccount(mysql, args)) ?? false,
);
export const user_exists = reading(
  "Whether an account exists, and has the password if one is given.",
  { ...account, ...passwords, passwordless, ...socketLogin },
  async (mysql, args) => {
    const row = await findAccount(mysql, args);
    const asksMore = args.password || args.password_hash || args.passwordless;
    return row !== undefined && (!asksMore || hasCredentials(mysql, args, row, args));
  },
);
export const user_create = writing(
  "Create an account. Gives False if it exists.",
  { ...account, ...credentialArguments },
  async (mysql, args) => !(await findAccount(mysql, args)) && writeAccount(mysql, "CREATE", args, args).then(done),
);
export const user_chpass = writing(
  "Change an account's password.",
  { ...account, ...credentialArguments },
  (mysql, args) => writeAccount(mysql, "ALTER", args, args).then(done),
);
export const user_remove = writing(
  "Remove an account. Gives False if there is none.",
  account,
  async (mysql, args) =>
    Boolean(await findAccount(mysql, args)) && mysql.run(`DROP USER ${accountName(args)}`).then(done),
);
export const verify_login = reading(
  "Whether a user can log in.",
  { user: account.user, password: passwords.password },
  (mysql, args) =>
    mysql
      .with({ connection_user: args.user, connection_pass: args.password ?? "" })
      .run()
      .then(done, (error) => (error instanceof AccessDeniedError ? false : Promise.reject(error))),
);

export const user_grants = reading(
  "An account's grants, or False if there is no such account.",
  account,
  async (mysql, args) => Boolean(await findAccount(mysql, args)) && showGrants(mysql, args),
);
export const grant_exists = reading(
  "Whether an account has privileges.",
  grantArguments,
  async (mysql, grant) => (await statementsToGrant(mysql, grant))?.length === 0,
);
export const grant_add = writing("Grant privileges.", { ...grantArguments, ssl_option }, async (mysql, grant) =>
  runGrant(mysql, grant, await statementsToGrant(mysql, grant)).then(done),
);
export const grant_revoke = writing("Revoke privileges.", grantArguments, async (mysql, grant) =>
  mysql.run(...(await statementsToRevoke(mysql, grant))).then(done),
);
