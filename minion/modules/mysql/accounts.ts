// Accounts, and how each proves who it is.
import { createHash } from "node:crypto";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, optional, secret, text } from "../../../shared/functions/args.ts";
import { AccessDeniedError, identifier, literal, type Mysql, type Row } from "./client.ts";

const NATIVE = "mysql_native_password";

export const host = optional(text("The host that the user connects from."), "localhost");
export const passwords = {
  password: optional(secret(text("The password."))),
  password_hash: optional(secret(text("Its hash, which `password` overrides."))),
};
export const socketLogin = {
  unix_socket: optional(
    flag("Let in the system user of the same name, through the socket and with no password."),
    false,
  ),
  password_column: optional(text("The column of mysql.user that holds hashes. By default it is found.")),
};
export const credentialArguments = {
  ...passwords,
  allow_passwordless: optional(flag("Allow an account with no password."), false),
  ...socketLogin,
  auth_plugin: optional(text(`The plugin that checks the password. Default: ${NATIVE}.`)),
};

export type Account = { readonly user: string; readonly host: string };
export type Credentials = Partial<Bound<typeof credentialArguments>>;

export const accountName = ({ user, host }: Account): string => `${literal(user)}@${literal(host)}`;

export async function findAccount(mysql: Mysql, { user, host }: Account): Promise<Row | undefined> {
  return (
    await mysql.rows(`SELECT * FROM mysql.user WHERE User = ${literal(user)} AND Host = ${literal(host.toLowerCase())}`)
  )[0];
}

function nativeHash(password: string): string {
  const once = createHash("sha1").update(password).digest();
  return `*${createHash("sha1").update(once).digest("hex").toUpperCase()}`;
}

export function checkCredentials({ password, password_hash, allow_passwordless, unix_socket }: Credentials): void {
  if (password || password_hash || allow_passwordless || unix_socket) return;
  throw new UserError("Give 'password' or 'password_hash', or set 'allow_passwordless' or 'unix_socket'.");
}

/** A salted hash can only be checked by logging in, which only an account for this machine can do. */
async function letsIn(mysql: Mysql, { user, host }: Account, password: string): Promise<boolean> {
  if (!["localhost", "%"].includes(host)) return true;
  return mysql
    .with({ connection_user: user, connection_pass: password, connection_db: "" })
    .run()
    .then(Boolean, (error) => (error instanceof AccessDeniedError ? false : Promise.reject(error)));
}

export async function hasCredentials(mysql: Mysql, account: Account, row: Row, wanted: Credentials): Promise<boolean> {
  const { password, password_hash = "", password_column, auth_plugin = NATIVE } = wanted;
  const plugin = row.plugin || NATIVE;
  if (wanted.unix_socket || plugin.endsWith("_socket"))
    return Boolean(wanted.unix_socket) && plugin.endsWith("_socket");
  const stored = (password_column && row[password_column]) || row.authentication_string || row.Password || "";
  if (!password) return stored === password_hash;
  if (wanted.auth_plugin && plugin !== auth_plugin) return false;
  return plugin === NATIVE ? stored === nativeHash(password) : letsIn(mysql, account, password);
}

async function identification(mysql: Mysql, wanted: Credentials): Promise<string> {
  const { password, password_hash = "", unix_socket, auth_plugin: plugin = NATIVE } = wanted;
  const hash = password ? nativeHash(password) : password_hash;
  if (!unix_socket && (plugin === NATIVE || !password)) return `${identifier(plugin)} AS ${literal(hash)}`;
  const isMaria = (await mysql.column("SELECT VERSION()")).join().includes("MariaDB");
  if (unix_socket) return isMaria ? "unix_socket" : "auth_socket";
  return `${identifier(plugin)} ${isMaria ? `USING PASSWORD(${literal(password ?? "")})` : `BY ${literal(password ?? "")}`}`;
}

export async function writeAccount(
  mysql: Mysql,
  verb: "CREATE" | "ALTER",
  account: Account,
  wanted: Credentials,
): Promise<void> {
  checkCredentials(wanted);
  await mysql.run(`${verb} USER ${accountName(account)} IDENTIFIED WITH ${await identification(mysql, wanted)}`);
}
