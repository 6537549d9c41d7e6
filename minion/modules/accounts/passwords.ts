// A password or its hash reaches a program only on standard input, where no other user can see it.

import { UserError } from "../../../shared/errors.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Accounts } from "./database.ts";

/** What Salt shows in place of a password. */
export const REDACTED = "XXX-REDACTED-XXX";

/** Each argument for a password's ageing, with its field in the shadow file and its option of `chage`. */
export const AGEING = [
  { argument: "date", field: "lstchg", flag: "-d" },
  { argument: "mindays", field: "min", flag: "-m" },
  { argument: "maxdays", field: "max", flag: "-M" },
  { argument: "inactdays", field: "inact", flag: "-I" },
  { argument: "warndays", field: "warn", flag: "-W" },
  { argument: "expire", field: "expire", flag: "-E" },
] as const;

const METHODS: Readonly<Record<string, string>> = { 1: "md5", 5: "sha256", 6: "sha512" };

export const unlocked = (hash: string): string => hash.replace(/^!+/, "");

export const hashPassword = async (
  context: Context,
  password: string,
  salt?: string,
  algorithm?: string,
): Promise<string> => str(await call(context, "random.shadow_hash", [salt ?? null, password, algorithm ?? null]));

/** Hashes with the method and salt of `old` where it can, so that the same password gives the same hash. */
export function hashLike(context: Context, password: string, old: string): Promise<string> {
  const [, method = "", salt] = /^\$([156])\$(.+)\$[^$]+$/.exec(unlocked(old)) ?? [];
  return hashPassword(context, password, salt, METHODS[method]);
}

export function checkHash(hash: string): void {
  if (/[:\n]/.test(hash))
    throw new UserError("A password's hash has no colon or line break. For a clear password, set hash_password.");
}

/** An empty hash removes the password. */
export function setHash(accounts: Accounts, user: string, hash: string): Promise<void> {
  checkHash(hash);
  return hash ? accounts.run(["chpasswd", "-e"], `${user}:${hash}\n`) : accounts.run(["passwd", "-d", user]);
}

export const setLocked = (accounts: Accounts, user: string, locked: boolean): Promise<void> =>
  accounts.run(["passwd", locked ? "-l" : "-u", user]);
