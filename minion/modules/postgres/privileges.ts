// What a role has been granted on an object, or on all the tables or sequences of a schema.
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, kind, optional, text, words } from "../../../shared/functions/args.ts";
import { str } from "../../../shared/values/repr.ts";
import { identifier, literal, type Psql, type Row } from "./psql.ts";

/** For each type of object: what ALL stands for, its catalogue, its columns' prefix, and its letter in `acldefault`. */
const TYPES = {
  table: ["INSERT SELECT UPDATE DELETE TRUNCATE REFERENCES TRIGGER", "pg_class", "rel", "r"],
  sequence: ["SELECT UPDATE USAGE", "pg_class", "rel", "s"],
  schema: ["USAGE CREATE", "pg_namespace", "nsp", "n"],
  database: ["CREATE TEMPORARY CONNECT", "pg_database", "dat", "d"],
  tablespace: ["CREATE", "pg_tablespace", "spc", "t"],
  language: ["USAGE", "pg_language", "lan", "l"],
  function: ["EXECUTE", "pg_proc", "pro", "f"],
  group: ["MEMBER"],
} as const;

type ObjectType = keyof typeof TYPES;
const TYPE_NAMES = Object.keys(TYPES) as ObjectType[];

export const object_type = kind(`one of ${TYPE_NAMES.join(", ")}`, (value) =>
  TYPE_NAMES.find((type) => type === str(value).toLowerCase()),
)("The type of the object. `group` stands for membership.");
export const prepend = optional(text("The schema of a table, sequence or function."), "public");
export const grant_option = optional(flag("Let the role pass it on."), false);
export const grantArguments = {
  name: text("The role, or `public`."),
  object_name: text(
    "The object. ALL is every table or sequence of the schema; a function may list its types, as `f(int)`.",
  ),
  object_type,
  privileges: optional(words("Such as SELECT, or ALL. A group takes none."), []),
};

export type Target = { readonly object_name: string; readonly object_type: ObjectType; readonly prepend: string };
export type Grant = Bound<typeof grantArguments> & Target & { readonly grant_option?: boolean };

const isEvery = ({ object_name, object_type }: Target): boolean =>
  object_name.toUpperCase() === "ALL" && (object_type === "table" || object_type === "sequence");

/** The objects that a target names: each as SQL spells it, with the condition that finds it. */
function lookUp(target: Target, prefix: string): [spelt: string, condition: string] {
  const { object_name: name, object_type: type, prepend } = target;
  const byName = isEvery(target) ? "true" : `${prefix}name = ${literal(name)}`;
  const inSchema = `${prefix}namespace = (SELECT oid FROM pg_namespace WHERE nspname = ${literal(prepend)}) AND ${byName}`;
  if (type === "table") return ["o.oid::regclass", `${inSchema} AND relkind IN ('r', 'p', 'v', 'm', 'f')`];
  if (type === "sequence") return ["o.oid::regclass", `${inSchema} AND relkind = 'S'`];
  if (type !== "function") return [`quote_ident(${prefix}name)`, byName];
  const signature = /^[^(]*\./.test(name) ? name : `${identifier(prepend)}.${name}`;
  return ["o.oid::regprocedure", name.includes("(") ? `o.oid = to_regprocedure(${literal(signature)})` : inSchema];
}

/** A row for each `object`, `role` and `privilege`, with `grantable`. An object that nobody may use has one with no role. */
export function grantsOn(psql: Psql, target: Target): Promise<Row[]> {
  if (target.object_type === "group") {
    return psql.rows(`
      SELECT quote_ident(rolname) AS object, pg_get_userbyid(member) AS role, 'MEMBER' AS privilege, admin_option AS grantable
      FROM pg_roles r LEFT JOIN pg_auth_members ON roleid = r.oid WHERE rolname = ${literal(target.object_name)}`);
  }
  const [, catalogue, prefix, letter] = TYPES[target.object_type];
  const [spelt, condition] = lookUp(target, prefix);
  const owner = prefix === "dat" ? "datdba" : `${prefix}owner`;
  return psql.rows(`
    SELECT ${spelt} AS object, CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END AS role,
      privilege_type AS privilege, is_grantable OR grantee = ${owner} AS grantable
    FROM ${catalogue} o LEFT JOIN aclexplode(coalesce(${prefix}acl, acldefault('${letter}', ${owner}))) ON true
    WHERE ${condition}`);
}

function privilegesOf({ object_type: type, privileges }: Grant): string[] {
  const known = TYPES[type][0].split(" ");
  if (type === "group" && privileges.length) throw new UserError("A group takes no 'privileges'.");
  if (type === "group") return known;
  const asked = privileges.map((one) => one.toUpperCase().replace(/^TEMP$/, "TEMPORARY"));
  if (asked.includes("ALL")) return known;
  if (asked.length && asked.every((one) => known.includes(one))) return asked;
  throw new UserError(`'privileges' on a ${type} must be ALL, or some of ${known.join(", ")}.`);
}

export interface Standing {
  readonly objects: readonly string[];
  readonly hasAll: boolean;
  readonly hasAny: boolean;
}

const roleOf = ({ name }: Grant): string => (name === "PUBLIC" ? "public" : name);

export async function standingOf(psql: Psql, grant: Grant): Promise<Standing> {
  const wanted = privilegesOf(grant);
  const rows = await grantsOn(psql, grant);
  const objects = [...new Set(rows.map(({ object = "" }) => object))];
  const held = rows.filter(({ role, privilege = "" }) => role === roleOf(grant) && wanted.includes(privilege));
  const enough = new Set(
    held.flatMap((row) => (grant.grant_option && row.grantable !== "t" ? [] : `${row.privilege} ${row.object}`)),
  );
  const hasAll = objects.every((object) => wanted.every((privilege) => enough.has(`${privilege} ${object}`)));
  return { objects, hasAll: hasAll && (objects.length > 0 || isEvery(grant)), hasAny: held.length > 0 };
}

function subjectOf(grant: Grant, { objects }: Standing): string {
  const { object_type: type, object_name: name } = grant;
  if (!objects.length) throw new UserError(`There is no ${type} ${name}.`);
  return `${type === "group" ? "" : `${privilegesOf(grant).join(", ")} ON ${type} `}${objects.join(", ")}`;
}

// Where the connecting role may not grant or revoke something, PostgreSQL only warns. So both look again.

export async function give(psql: Psql, grant: Grant, standing: Standing): Promise<void> {
  const option = grant.grant_option ? ` WITH ${grant.object_type === "group" ? "ADMIN" : "GRANT"} OPTION` : "";
  await psql.run(`GRANT ${subjectOf(grant, standing)} TO ${identifier(roleOf(grant))}${option}`);
  if (!(await standingOf(psql, grant)).hasAll) throw new UserError("The role that connects may not grant all of that.");
}

export async function revoke(psql: Psql, grant: Grant, standing: Standing): Promise<void> {
  await psql.run(`REVOKE ${subjectOf(grant, standing)} FROM ${identifier(roleOf(grant))}`);
  if ((await standingOf(psql, grant)).hasAny) throw new UserError("Some of it stays, as another role granted it.");
}
