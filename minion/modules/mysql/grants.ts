// An account's privileges on one scope, read from SHOW GRANTS.
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, kind, optional, text } from "../../../shared/functions/args.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, isDict, truthy } from "../../../shared/values/value.ts";
import { accountName, findAccount, host } from "./accounts.ts";
import { identifier, literal, type Mysql, type Row } from "./client.ts";

const ALL = "ALL PRIVILEGES";
const GRANT_OPTION = "GRANT OPTION";

/** Names that a server takes, and reports as another. */
const SYNONYMS: Record<string, string> = {
  ALL,
  "BINLOG MONITOR": "REPLICATION CLIENT",
  "REPLICATION REPLICA": "REPLICATION SLAVE",
  "REPLICA MONITOR": "SLAVE MONITOR",
};

/** MySQL 8 spells out a global ALL. An account with these had it. */
const SIGNS_OF_ALL =
  "SELECT,INSERT,UPDATE,DELETE,CREATE,DROP,RELOAD,SHUTDOWN,PROCESS,FILE,SUPER,CREATE USER,CREATE TABLESPACE,CREATE ROLE".split(
    ",",
  );

/** Each requirement that takes a text, with its column in mysql.user. */
const TLS_TEXTS: Record<string, string> = { CIPHER: "ssl_cipher", ISSUER: "x509_issuer", SUBJECT: "x509_subject" };

export const grantArguments = {
  grant: text("Privileges between commas, such as `select, update (name)` or `all privileges`."),
  database: text("What they are on: `DATABASE.TABLE`, where either may be `*`."),
  user: text("The user."),
  host,
  grant_option: optional(flag("With GRANT OPTION."), false),
  escape: optional(
    flag("Take `_` in a database's name as itself. With False it is a wildcard, and backticks may quote."),
    true,
  ),
};

const requirements = kind("a list of mappings from SSL, X509, CIPHER, ISSUER or SUBJECT", (value) => {
  const items = truthy(value) ? asList(value) : [];
  if (!items.every(isDict)) return undefined;
  const given = items.flatMap((item) => [...item]).filter(([, wanted]) => truthy(wanted));
  const found = new Map(given.map(([key, wanted]) => [str(key).trim().toUpperCase(), str(wanted)]));
  return [...found.keys()].every((key) => ["SSL", "X509"].includes(key) || Object.hasOwn(TLS_TEXTS, key))
    ? found
    : undefined;
});
export const ssl_option = optional(requirements("What the account's connections must have, as in `- SSL: True`."));

export type Grant = Bound<typeof grantArguments> & {
  readonly ssl_option?: Map<string, string>;
  readonly revoke_first?: boolean;
};

const unquote = (name: string): string => /^`(.*)`$/s.exec(name)?.[1]?.replaceAll("``", "`") ?? name;

/** One entry for each privilege, or for each of its columns, spelt one way. */
function privilegesIn(list: string): string[] {
  return list.split(/,(?![^(]*\))/).flatMap((item) => {
    const [, words, columns] = /^\s*([a-z_][\w\s]*?)\s*(?:\((.+)\))?\s*$/is.exec(item) ?? [];
    if (!words) throw new UserError(`'${item.trim()}' is not a privilege.`);
    const written = words.toUpperCase().replace(/\s+/g, " ");
    const name = SYNONYMS[written] ?? written;
    return (
      columns?.split(",").map((column) => `${name} (${identifier(unquote(column.trim()).toLowerCase())})`) ?? [name]
    );
  });
}

function scopeOf(grant: Grant): string {
  const [, database, table] = /^(.+?)\.(`.*`|[^.]+)$/s.exec(grant.database) ?? [];
  if (!database || !table) throw new UserError(`'database' must be DATABASE.TABLE, such as ${grant.database}.*`);
  const quoted = (name: string): string => (name === "*" ? name : identifier(grant.escape ? name : unquote(name)));
  return `${quoted(grant.escape && table === "*" ? database.replaceAll("_", "\\_") : database)}.${quoted(table)}`;
}

/** Without the hashes that some servers put in them. */
export async function showGrants(mysql: Mysql, account: Pick<Grant, "user" | "host">): Promise<string[]> {
  const lines = await mysql.column(`SHOW GRANTS FOR ${accountName(account)}`);
  return lines.map((line) => line.replace(/ IDENTIFIED (BY|VIA) .*?(?= REQUIRE | WITH |$)/, ""));
}

/** What is held, by scope. A grant that was made with `_` as a wildcard covers the scope too. */
async function heldOn(mysql: Mysql, grant: Grant): Promise<Map<string, string[]>> {
  const scopes = [scopeOf(grant), scopeOf(grant).replaceAll("\\_", "_")];
  const held = new Map<string, string[]>();
  for (const line of await showGrants(mysql, grant)) {
    const scope = scopes.find((one) => line.includes(` ON ${one} TO `));
    if (!scope || !line.startsWith("GRANT ")) continue;
    const listed = privilegesIn(line.slice("GRANT ".length, line.indexOf(` ON ${scope} TO `)));
    const all = SIGNS_OF_ALL.every((one) => listed.includes(one)) ? [ALL] : [];
    held.set(scope, [
      ...(held.get(scope) ?? []),
      ...listed,
      ...all,
      ...(/ WITH GRANT OPTION/.test(line) ? [GRANT_OPTION] : []),
    ]);
  }
  return held;
}

const wantedBy = (grant: Grant): string[] => [
  ...privilegesIn(grant.grant),
  ...(grant.grant_option ? [GRANT_OPTION] : []),
];

const covers = (held: readonly string[], privilege: string): boolean =>
  privilege === "USAGE" || held.includes(privilege) || (privilege !== GRANT_OPTION && held.includes(ALL));

function revocations(grant: Grant, held: Map<string, string[]>, pick: (held: string[]) => string[]): string[] {
  return [...held].flatMap(([scope, privileges]) => {
    const picked = pick(privileges).filter((one) => one !== "USAGE");
    // ALL cannot stand in a list.
    const lists = picked.includes(ALL) ? [ALL, ...picked.filter((one) => one === GRANT_OPTION)] : [picked.join(", ")];
    return lists.filter(Boolean).map((list) => `REVOKE ${list} ON ${scope} FROM ${accountName(grant)}`);
  });
}

function tlsStatements(grant: Grant, account: Row): string[] {
  const wanted = grant.ssl_option;
  if (!wanted?.size) return [];
  const texts = [...wanted].filter(([key]) => key in TLS_TEXTS);
  const level = wanted.has("X509") ? "X509" : "SSL";
  const isMet = texts.length
    ? Object.entries(TLS_TEXTS).every(([key, column]) => account[column] === (wanted.get(key) ?? ""))
    : account.ssl_type === (level === "SSL" ? "ANY" : level);
  const required = texts.map(([key, value]) => `${key} ${literal(value)}`).join(" AND ") || level;
  return isMet ? [] : [`ALTER USER ${accountName(grant)} REQUIRE ${required}`];
}

/** What would make a grant hold; undefined if there is no such account. */
export async function statementsToGrant(mysql: Mysql, grant: Grant): Promise<string[] | undefined> {
  const [wanted, scope] = [wantedBy(grant), scopeOf(grant)];
  const account = await findAccount(mysql, grant);
  if (!account) return undefined;
  const held = await heldOn(mysql, grant);
  const option = wanted.includes(GRANT_OPTION) ? " WITH GRANT OPTION" : "";
  const list = wanted.filter((one) => one !== GRANT_OPTION).join(", ") || "USAGE";
  const give = `GRANT ${list} ON ${scope} TO ${accountName(grant)}${option}`;
  const surplus = grant.revoke_first
    ? revocations(grant, held, (all) => all.filter((one) => !covers(wanted, one)))
    : [];
  const isHeld = wanted.every((one) => covers([...held.values()].flat(), one));
  // A grant that the server refuses must fail before anything is revoked.
  return [...(surplus.length ? [give, ...surplus, give] : isHeld ? [] : [give]), ...tlsStatements(grant, account)];
}

/** What would revoke whichever of a grant's privileges are held. */
export async function statementsToRevoke(mysql: Mysql, grant: Grant): Promise<string[]> {
  const unwanted = wantedBy(grant);
  if (!(await findAccount(mysql, grant))) return [];
  return revocations(grant, await heldOn(mysql, grant), (held) => [
    ...new Set([...held.filter((one) => covers(unwanted, one)), ...unwanted.filter((one) => covers(held, one))]),
  ]);
}

/** MariaDB would otherwise create the account, with no password. */
export async function runGrant(mysql: Mysql, { user, host }: Grant, statements: string[] | undefined): Promise<void> {
  if (!statements) throw new UserError(`There is no user ${user}@${host}.`);
  await mysql.run(...statements);
}
