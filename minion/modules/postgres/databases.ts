// Databases, and the schemas in them.
import { type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import { clause, identifier, literal, type Psql, type Row } from "./psql.ts";

export const databaseArguments = {
  tablespace: optional(text("Its tablespace.")),
  encoding: optional(text("Its encoding, which cannot be changed later.")),
  lc_collate: optional(text("Its locale for sorting, which cannot be changed later.")),
  lc_ctype: optional(text("Its locale for kinds of character, which cannot be changed later.")),
  owner: optional(text("The role that owns it.")),
  template: optional(text("The database that a new one is a copy of.")),
};

export const owner_recurse = optional(
  flag("When the owner changes, give it the schemas, relations and functions too."),
  false,
);

type Wish = Partial<Bound<typeof databaseArguments>> & { readonly name: string; readonly owner_recurse?: boolean };

const named = (rows: readonly Row[]): Map<string, Row> => new Map(rows.map(({ name = "", ...rest }) => [name, rest]));

export const listDatabases = (psql: Psql): Promise<Map<string, Row>> =>
  psql
    .rows(`
      SELECT datname AS name, pg_get_userbyid(datdba) AS "Owner", pg_encoding_to_char(encoding) AS "Encoding",
        datcollate AS "Collate", datctype AS "Ctype", datacl AS "Access privileges", spcname AS "Tablespace"
      FROM pg_database JOIN pg_tablespace t ON t.oid = dattablespace`)
    .then(named);

export function createDatabase(psql: Psql, wish: Wish): Promise<void> {
  const clauses = [
    ...[clause("OWNER", wish.owner), clause("TEMPLATE", wish.template), clause("TABLESPACE", wish.tablespace)],
    ...(["encoding", "lc_collate", "lc_ctype"] as const).map((key) => clause(key, wish[key], literal)),
  ];
  return psql.run(`CREATE DATABASE ${identifier(wish.name)}${clauses.join("")}`);
}

/** Leaves out what belongs to the system or an extension, and sequences that follow their table. */
const OWNED_OBJECTS = `
  WITH own AS (SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
  objects(catalog, id) AS (
    SELECT 'pg_namespace'::regclass, oid FROM own
    UNION ALL SELECT tableoid, oid FROM pg_class WHERE relnamespace IN (TABLE own) AND relkind IN ('r', 'p', 'v', 'm', 'S', 'f')
    UNION ALL SELECT tableoid, oid FROM pg_proc WHERE pronamespace IN (TABLE own))
  SELECT type, identity FROM objects, pg_identify_object(catalog, id, 0)
  WHERE NOT EXISTS (SELECT 1 FROM pg_depend WHERE classid = catalog AND objid = id
    AND (deptype = 'e' OR type = 'sequence' AND deptype IN ('a', 'i')))`;

export async function alterDatabase(psql: Psql, { name, owner, tablespace, owner_recurse }: Wish): Promise<void> {
  const database = `ALTER DATABASE ${identifier(name)}`;
  // The objects go first: if that fails the owner still differs, and the next run tries again.
  if (owner && owner_recurse) {
    const objects = await psql.in(name).rows(OWNED_OBJECTS);
    await psql
      .in(name)
      .run(...objects.map(({ type, identity }) => `ALTER ${type} ${identity} OWNER TO ${identifier(owner)}`));
  }
  if (owner) await psql.run(database + clause("OWNER TO", owner));
  if (tablespace) await psql.run(database + clause("SET TABLESPACE", tablespace));
}

export const dropDatabase = (psql: Psql, name: string): Promise<void> => psql.run(`DROP DATABASE ${identifier(name)}`);

export const listSchemas = (psql: Psql): Promise<Map<string, Row>> =>
  psql.rows("SELECT nspname AS name, pg_get_userbyid(nspowner) AS owner, nspacl AS acl FROM pg_namespace").then(named);

export const createSchema = (psql: Psql, name: string, owner?: string): Promise<void> =>
  psql.run(`CREATE SCHEMA ${identifier(name)}${clause("AUTHORIZATION", owner)}`);

export const dropSchema = (psql: Psql, name: string): Promise<void> => psql.run(`DROP SCHEMA ${identifier(name)}`);
