import { type ArgTable, type Bound, flag, kind, optional, secret, text } from "../../../shared/functions/args.ts";
import type { FunctionDefinition } from "../../../shared/functions/function.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Data } from "../../../shared/values/value.ts";
import * as databases from "./databases.ts";
import {
  extensionArguments,
  extensionStatements,
  installedExtensions,
  removalArguments,
  removalStatement,
} from "./extensions.ts";
import {
  give,
  grant_option,
  grantArguments,
  grantsOn,
  object_type,
  prepend,
  revoke,
  standingOf,
} from "./privileges.ts";
import { byColumn, type Connection, connection, login, Psql, prefixedLogin, runas } from "./psql.ts";
import { dropRole, findRole, listRoles, roleArguments, writeRole } from "./roles.ts";

/** A function whose arguments hold those of `connection`. One that gives nothing gives True. */
const onServer =
  (effect: "reads" | "writes") =>
  <const Table extends ArgTable>(
    summary: string,
    args: Table,
    // biome-ignore lint/suspicious/noConfusingVoidType: the core's writers give nothing
    run: (psql: Psql, args: Bound<Table>) => Promise<Data | void>,
  ): FunctionDefinition<Table> => ({
    ...{ summary, effect, args },
    run: (bound, context) =>
      run(new Psql(context, bound as Connection), bound).then((value) => (value === undefined ? true : value)),
  });
const [reading, writing] = [onServer("reads"), onServer("writes")];

export const version = reading("The server's version.", connection, async (psql) => {
  return (await psql.rows("SELECT current_setting('server_version') AS version"))[0]?.version ?? null;
});

export const psql_query = writing(
  "Run a query that gives rows, and give them as mappings of text.",
  { query: text("The SQL."), ...connection, write: optional(flag("Use a transaction that may write."), false) },
  (psql, { query, write }) => psql.rows(query, { write }),
);

const database = { name: text("The database."), ...login };
const { tablespace, owner } = databases.databaseArguments;

export const db_list = reading("The databases, with their owners and settings.", connection, databases.listDatabases);
export const db_exists = reading("Whether a database exists.", { ...database, runas }, async (psql, { name }) =>
  (await databases.listDatabases(psql)).has(name),
);
export const db_create = writing(
  "Create a database.",
  { ...database, ...databases.databaseArguments, runas },
  databases.createDatabase,
);
export const db_alter = writing(
  "Change a database's owner or tablespace.",
  { ...database, tablespace, owner, owner_recurse: databases.owner_recurse, runas },
  databases.alterDatabase,
);
export const db_remove = writing("Remove a database.", { ...database, runas }, (psql, { name }) =>
  databases.dropDatabase(psql, name),
);

const role = text("The role.");
const return_password = optional(flag("Give the password's hash too."), false);
const passwordOrNone = kind("text, or False", (value) => (value === false ? value : str(value)));
const rolepassword = optional(secret(passwordOrNone("The role's password or its hash. False removes it.")));
const settings = { ...login, ...roleArguments, rolepassword, runas };

export const user_list = reading(
  "The roles, with their attributes.",
  { ...connection, return_password },
  async (psql, args) => Object.fromEntries(await listRoles(psql, { withPassword: args.return_password })),
);
export const role_get = reading(
  "A role's attributes, or None.",
  { name: role, ...connection, return_password },
  async (psql, { name, return_password }) => (await findRole(psql, name, return_password)) ?? null,
);
export const user_exists = reading("Whether a role exists.", { name: role, ...connection }, async (psql, { name }) =>
  Boolean(await findRole(psql, name)),
);

/** Gives False for a role to create that exists, and for one to change that does not. */
async function write(
  psql: Psql,
  verb: "CREATE" | "ALTER",
  name: string,
  args: Bound<typeof settings>,
): Promise<boolean> {
  if (Boolean(await findRole(psql, name)) === (verb === "CREATE")) return false;
  await writeRole(psql, verb, name, { ...args, password: args.rolepassword === "" ? undefined : args.rolepassword });
  return true;
}

const remove = async (psql: Psql, name: string): Promise<boolean> =>
  Boolean(await findRole(psql, name)) && dropRole(psql, name).then(() => true);

export const user_create = writing("Create a role that may log in.", { username: role, ...settings }, (psql, args) =>
  write(psql, "CREATE", args.username, { ...args, login: args.login ?? true }),
);
export const user_update = writing("Change a user.", { username: role, ...settings }, (psql, args) =>
  write(psql, "ALTER", args.username, args),
);
export const user_remove = writing("Remove a user.", { username: role, ...connection }, (psql, args) =>
  remove(psql, args.username),
);
export const group_create = writing(
  "Create a role that cannot log in.",
  { groupname: role, ...settings },
  (psql, args) => write(psql, "CREATE", args.groupname, args),
);
export const group_update = writing("Change a group.", { groupname: role, ...settings }, (psql, args) =>
  write(psql, "ALTER", args.groupname, args),
);
export const group_remove = writing("Remove a group.", { groupname: role, ...connection }, (psql, args) =>
  remove(psql, args.groupname),
);

const extension = { name: extensionArguments.name, ...connection };
const available = async (psql: Psql): ReturnType<typeof installedExtensions> =>
  byColumn(await psql.rows("SELECT * FROM pg_available_extensions"), "name");

export const available_extensions = reading("The extensions that can be installed.", connection, available);
export const installed_extensions = reading("The extensions of a database.", connection, installedExtensions);
export const is_available_extension = reading(
  "Whether an extension can be installed.",
  extension,
  async (psql, { name }) => (await available(psql)).has(name),
);
export const is_installed_extension = reading("Whether an extension is installed.", extension, async (psql, { name }) =>
  (await installedExtensions(psql)).has(name),
);
export const create_extension = writing(
  "Install, upgrade or move an extension.",
  { ...extensionArguments, ...connection },
  async (psql, args) => psql.run(...extensionStatements(args, (await installedExtensions(psql)).get(args.name))),
);
export const drop_extension = writing("Remove an extension.", { ...removalArguments, ...connection }, (psql, args) =>
  psql.run(removalStatement(args)),
);

const { maintenance_db, ...account } = connection;
const place = { prepend, maintenance_db, ...account };

export const privileges_list = reading(
  "Each role's privileges on an object, and whether it may pass each on.",
  { name: text("The object."), object_type, ...place },
  async (psql, args) => {
    const roles = new Map<string, Record<string, boolean>>();
    for (const { role, privilege = "", grantable } of await grantsOn(psql, { ...args, object_name: args.name })) {
      if (role) roles.set(role, { ...roles.get(role), [privilege]: grantable === "t" });
    }
    return args.object_type === "group" ? new Map([...roles].map(([role, held]) => [role, held.MEMBER])) : roles;
  },
);
export const has_privileges = reading(
  "Whether a role was granted privileges on an object.",
  { ...grantArguments, grant_option, ...place },
  async (psql, grant) => (await standingOf(psql, grant)).hasAll,
);
export const privileges_grant = writing(
  "Grant privileges. Gives False if the role has them.",
  { ...grantArguments, grant_option, ...place },
  (psql, grant) =>
    standingOf(psql, grant).then(async (standing) => (standing.hasAll ? false : give(psql, grant, standing))),
);
export const privileges_revoke = writing(
  "Revoke privileges. Gives False if the role has none of them.",
  { ...grantArguments, ...place },
  (psql, grant) =>
    standingOf(psql, grant).then(async (standing) => (standing.hasAny ? revoke(psql, grant, standing) : false)),
);

function inDatabase<const Table extends ArgTable>(
  effect: "reads" | "writes",
  summary: string,
  args: Table,
  run: (psql: Psql, args: Bound<Table>) => Promise<Data>,
): FunctionDefinition {
  return {
    ...{ summary, effect, args: { dbname: text("The database."), ...args, ...prefixedLogin } },
    run: (bound, context) =>
      run(Psql.prefixed(context, bound as Bound<typeof prefixedLogin>, bound.dbname as string), bound as Bound<Table>),
  };
}

const schema = { name: text("The schema.") };
const hasSchema = async (psql: Psql, { name }: { name: string }): Promise<boolean> =>
  (await databases.listSchemas(psql)).has(name);

export const schema_list = inDatabase("reads", "A database's schemas.", {}, databases.listSchemas);
export const schema_exists = inDatabase("reads", "Whether a schema exists.", schema, hasSchema);
export const schema_get = inDatabase(
  "reads",
  "A schema's owner and privileges, or None.",
  schema,
  async (psql, { name }) => (await databases.listSchemas(psql)).get(name),
);
export const schema_create = inDatabase(
  "writes",
  "Create a schema. Gives False if it exists.",
  { ...schema, owner },
  async (psql, args) =>
    !(await hasSchema(psql, args)) && databases.createSchema(psql, args.name, args.owner).then(() => true),
);
export const schema_remove = inDatabase(
  "writes",
  "Remove an empty schema. Gives False if there is none.",
  schema,
  async (psql, args) => (await hasSchema(psql, args)) && databases.dropSchema(psql, args.name).then(() => true),
);
