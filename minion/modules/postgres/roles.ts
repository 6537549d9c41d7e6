// Users and groups, which PostgreSQL keeps as roles that may or may not log in.
import {
  type Bound,
  either,
  flag,
  integer,
  oneOf,
  optional,
  secret,
  text,
  words,
} from "../../../shared/functions/args.ts";
import { willBe } from "../../../shared/functions/reachable.ts";
import { change, type Plan, unchanged } from "../../../shared/functions/state.ts";
import { type Method, verifierFor, verifies } from "./passwords.ts";
import { clause, identifier, literal, type Psql } from "./psql.ts";

export const roleArguments = {
  createdb: optional(flag("Whether it may create databases.")),
  createroles: optional(flag("Whether it may create roles.")),
  encrypted: optional(
    either(
      oneOf(["md5", "scram-sha-256"]),
      flag(),
      "How the password is hashed; True is md5. Default: as the server is set.",
    ),
  ),
  superuser: optional(flag("Whether it is a superuser.")),
  replication: optional(flag("Whether it may start replication.")),
  inherit: optional(flag("Whether it has the privileges of its groups.")),
  login: optional(flag("Whether it may log in. A new user may, and a new group may not.")),
  connlimit: optional(integer("How many connections it may have; -1 is any number.")),
  valid_until: optional(text("When its password expires, or `infinity`.")),
  groups: optional(words("Roles that it must be a member of. It is taken out of none."), []),
};

export const rolePassword = optional(secret(text("The role's password, or a hash of it.")));

export const passwordArguments = {
  password: rolePassword,
  refresh_password: optional(flag("Set the password on every run, for a server that hides its hashes."), false),
};

export type RoleWish = Partial<Bound<typeof roleArguments>> & { readonly password?: string | false };

/** Each argument's keyword, and its name in `postgres.user_list`. */
const ATTRIBUTES = [
  ["createdb", "CREATEDB", "can create databases"],
  ["createroles", "CREATEROLE", "can create roles"],
  ["superuser", "SUPERUSER", "superuser"],
  ["replication", "REPLICATION", "replication"],
  ["inherit", "INHERIT", "inherits privileges"],
  ["login", "LOGIN", "can login"],
] as const;

export type Role = Record<(typeof ATTRIBUTES)[number][2], boolean> & {
  connections: number;
  groups: string[];
  password?: string;
};

export async function listRoles(
  psql: Psql,
  { name, withPassword }: { name?: string; withPassword?: boolean },
): Promise<Map<string, Role>> {
  const hash = withPassword ? ", 'password', coalesce((SELECT rolpassword FROM pg_authid WHERE oid = r.oid), '')" : "";
  const rows = await psql.rows(`
    SELECT rolname, json_build_object(
      'superuser', rolsuper, 'inherits privileges', rolinherit, 'can create roles', rolcreaterole,
      'can create databases', rolcreatedb, 'can update system catalogs', NULL, 'can login', rolcanlogin,
      'replication', rolreplication, 'connections', rolconnlimit, 'expiry time', rolvaliduntil::timestamp(0)::text,
      'defaults variables', coalesce(rolconfig::text, ''),
      'groups', ARRAY(SELECT pg_get_userbyid(roleid) FROM pg_auth_members WHERE member = r.oid)${hash}) AS role
    FROM pg_roles r${name === undefined ? "" : ` WHERE rolname = ${literal(name)}`}`);
  return new Map(rows.map(({ rolname = "", role = "" }) => [rolname, JSON.parse(role)]));
}

export const findRole = async (psql: Psql, name: string, withPassword = false): Promise<Role | undefined> =>
  (await listRoles(psql, { name, withPassword })).get(name);

const methodAsked = ({ encrypted }: RoleWish): Method | undefined =>
  encrypted === true ? "md5" : encrypted || undefined;

async function passwordClause(psql: Psql, name: string, wish: RoleWish): Promise<string> {
  if (wish.password === undefined) return "";
  if (!wish.password) return " PASSWORD NULL";
  const usual = async (): Promise<Method> => {
    const [row] = await psql.rows("SELECT current_setting('password_encryption') AS method");
    return row?.method === "scram-sha-256" ? row.method : "md5";
  };
  return clause("PASSWORD", verifierFor(name, wish.password, methodAsked(wish) ?? (await usual())), literal);
}

export async function writeRole(psql: Psql, verb: "CREATE" | "ALTER", name: string, wish: RoleWish): Promise<void> {
  const settings = [
    ...ATTRIBUTES.map(([key, word]) => (wish[key] === undefined ? "" : ` ${wish[key] ? "" : "NO"}${word}`)),
    wish.connlimit === undefined ? "" : ` CONNECTION LIMIT ${wish.connlimit}`,
    clause("VALID UNTIL", wish.valid_until, literal),
    await passwordClause(psql, name, wish),
  ].join("");
  const grants = (wish.groups ?? []).map((group) => `GRANT ${identifier(group)} TO ${identifier(name)}`);
  await psql.run(...(settings || verb === "CREATE" ? [`${verb} ROLE ${identifier(name)}${settings}`] : []), ...grants);
}

export const dropRole = (psql: Psql, name: string): Promise<void> => psql.run(`DROP ROLE ${identifier(name)}`);

async function expiresAt(psql: Psql, name: string, time: string): Promise<boolean> {
  const matches = `coalesce(rolvaliduntil, 'infinity') = ${literal(time)}::timestamptz`;
  return (await psql.rows(`SELECT 1 FROM pg_roles WHERE rolname = ${literal(name)} AND ${matches}`)).length > 0;
}

/** The part of a wish that does not hold yet. */
async function unmet(psql: Psql, name: string, role: Role, wish: RoleWish): Promise<RoleWish> {
  const { password, valid_until, connlimit } = wish;
  const groups = wish.groups?.filter((group) => !role.groups.includes(group));
  const isKept = role.password !== undefined && verifies(role.password, name, password || "", methodAsked(wish));
  return {
    ...Object.fromEntries(ATTRIBUTES.map(([key, , label]) => [key, wish[key] === role[label] ? undefined : wish[key]])),
    password: isKept ? undefined : password,
    connlimit: connlimit === role.connections ? undefined : connlimit,
    valid_until: !valid_until || (await expiresAt(psql, name, valid_until)) ? undefined : valid_until,
    groups: groups?.length ? groups : undefined,
  };
}

type Declared = RoleWish & { name: string; refresh_password: boolean; default_password?: string };

export async function planRole(what: "User" | "Group", wish: Declared, psql: Psql): Promise<Plan> {
  const { name, password = wish.default_password, login = what === "User" } = wish;
  const role = await findRole(psql, name, wish.password !== undefined && !wish.refresh_password);
  if (!role) {
    const create = (): Promise<void> => writeRole(psql, "CREATE", name, { ...wish, password, login });
    return willBe(`${what} ${name}`, "created", { [name]: "Present" }, create);
  }
  const update = await unmet(psql, name, role, wish);
  if (Object.values(update).every((value) => value === undefined))
    return unchanged(`${what} ${name} is as it should be.`);
  const changes = { [name]: { ...update, password: update.password === undefined ? undefined : true } };
  const alter = (): Promise<void> => writeRole(psql, "ALTER", name, { ...update, encrypted: wish.encrypted });
  return change(
    changes,
    () => alter().then(() => ({ comment: `${what} ${name} was updated.` })),
    `${what} ${name} would be updated.`,
  );
}

export async function planNoRole(what: "User" | "Group", name: string, psql: Psql): Promise<Plan> {
  if (!(await findRole(psql, name))) return unchanged(`${what} ${name} does not exist.`);
  return willBe(`${what} ${name}`, "removed", { [name]: "Absent" }, () => dropRole(psql, name));
}
