// Who sent a request: by `X-Auth-Token`, `Authorization: Bearer` or the session's cookie.
import type { MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { accessOf, type Credentials, NotSignedIn, type Principal, type Session } from "../access/access.ts";
import { isAmong } from "./addresses.ts";
import type { ApiContext, ApiEnv } from "./context.ts";
import { HttpError } from "./errors.ts";
import { isFromStranger } from "./origins.ts";

export const SESSION_COOKIE = "session_id";

export const namedToken = (c: ApiContext): string | undefined =>
  c.req.header("X-Auth-Token") || /^Bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "")?.[1];

/** A cookie counts only when no page of another origin made the request. */
export function tokenOf(c: ApiContext): string | undefined {
  const named = namedToken(c);
  if (named || !c.var.settings.enable_sessions || isFromStranger(c)) return named;
  return getCookie(c, SESSION_COOKIE) || undefined;
}

/** `api_acl`. */
function mayComeFromHere({ var: { settings, address } }: ApiContext, user: string): boolean {
  const { api_acl: users } = settings;
  return !users?.size || isAmong(address, users.get(user) ?? users.get("*") ?? []);
}

/** Throws `NotSignedIn` unless the token is good. */
export async function principalOf(c: ApiContext, token = tokenOf(c)): Promise<Principal> {
  if (!token) throw new NotSignedIn("Sign in, and send the token as X-Auth-Token.");
  const principal = await accessOf(c.var.master).principal(token, c.var.address);
  if (!principal || !mayComeFromHere(c, principal.name))
    throw new NotSignedIn("The token is not valid, or has expired.");
  c.set("principal", principal);
  return principal;
}

/** Sets `c.var.principal`, or refuses. */
export const signedIn: MiddlewareHandler<ApiEnv> = async (c, next) => {
  await principalOf(c);
  await next();
};

async function checkAddress(c: ApiContext, { username: user, eauth }: Credentials): Promise<void> {
  if (mayComeFromHere(c, user)) return;
  const { master, address } = c.var;
  await accessOf(master).audit({ user, address, action: "sign-in", what: `${eauth}, by api_acl`, allowed: false });
  throw new NotSignedIn("This user may not sign in from this address.");
}

export async function signIn(c: ApiContext, credentials: Credentials, seconds?: number): Promise<Session> {
  await checkAddress(c, credentials);
  return accessOf(c.var.master).signIn(credentials, c.var.address, seconds);
}

/** For a request that carries its own password. */
export async function authenticate(c: ApiContext, credentials: Credentials): Promise<Principal> {
  await checkAddress(c, credentials);
  c.set("principal", await accessOf(c.var.master).authenticate(credentials, c.var.address));
  return c.var.principal;
}

const cookieScope = (c: ApiContext) =>
  ({
    path: c.var.settings.root_prefix || "/",
    secure: c.var.settings.tls || c.req.header("X-Forwarded-Proto") === "https",
    httpOnly: true,
    sameSite: "Strict",
  }) as const;

/** Browsers keep no cookie longer. */
const LONGEST_COOKIE_MS = 399 * 86_400_000;

export function setSessionCookie(c: ApiContext, { token, expires }: Session): void {
  if (!c.var.settings.enable_sessions) throw new HttpError(403, "enable_sessions is off, so a browser cannot sign in.");
  const until = new Date(Math.min(expires, Date.now() + LONGEST_COOKIE_MS));
  setCookie(c, SESSION_COOKIE, token, { ...cookieScope(c), expires: until });
}

/** Ends the request's session, and clears its cookie. */
export async function signOut(c: ApiContext): Promise<void> {
  const token = tokenOf(c);
  if (token) await accessOf(c.var.master).signOut(token, c.var.address);
  deleteCookie(c, SESSION_COOKIE, cookieScope(c));
}
