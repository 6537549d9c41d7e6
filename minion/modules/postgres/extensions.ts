import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import { byColumn, clause, identifier, literal, type Psql, type Row } from "./psql.ts";

export const extensionArguments = {
  name: text("The extension."),
  if_not_exists: optional(flag("Add IF NOT EXISTS."), true),
  schema: optional(text("The schema for its objects. One that is installed is moved there, if it can be.")),
  ext_version: optional(text("The version to install, or to upgrade an older one to.")),
  from_version: optional(text("The unpackaged version that it replaces, before PostgreSQL 13.")),
};

export const removalArguments = {
  name: extensionArguments.name,
  if_exists: optional(flag("Add IF EXISTS."), true),
  restrict: optional(flag("Refuse if other objects depend on it, as is the default."), false),
  cascade: optional(flag("Remove the objects that depend on it too."), false),
};

export async function installedExtensions(psql: Psql): Promise<Map<string, Row>> {
  const query = "SELECT e.*, nspname AS schema_name FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace";
  return byColumn(await psql.rows(query), "extname");
}

/** What brings an extension from how it is installed, if it is, to how it is wanted. */
export function extensionStatements(wish: Bound<typeof extensionArguments>, found: Row | undefined): string[] {
  const { schema, ext_version: version } = wish;
  const name = identifier(wish.name);
  if (!found) {
    const clauses =
      clause("SCHEMA", schema) + clause("VERSION", version, literal) + clause("FROM", wish.from_version, literal);
    return [`CREATE EXTENSION ${wish.if_not_exists ? "IF NOT EXISTS " : ""}${name}${clauses}`];
  }
  const isOlder = version && version.localeCompare(found.extversion ?? "", "en", { numeric: true }) > 0;
  const mustMove = schema && schema !== found.schema_name && found.extrelocatable === "t";
  return [
    ...(isOlder ? [`ALTER EXTENSION ${name} UPDATE TO ${literal(version)}`] : []),
    ...(mustMove ? [`ALTER EXTENSION ${name} SET SCHEMA ${identifier(schema)}`] : []),
  ];
}

export function removalStatement({ name, if_exists, restrict, cascade }: Bound<typeof removalArguments>): string {
  if (restrict && cascade) throw new UserError("Give 'restrict' or 'cascade', not both.");
  return `DROP EXTENSION ${if_exists ? "IF EXISTS " : ""}${identifier(name)} ${cascade ? "CASCADE" : "RESTRICT"}`;
}
