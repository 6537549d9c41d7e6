import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { accessOf, type Credentials, NotSignedIn, type Principal, type Session } from "../access/access.ts";
import { isCalled } from "../access/users.ts";
import { isAmong } from "./addresses.ts";
import type { ApiContext } from "./context.ts";
import { HttpError } from "./errors.ts";
import { isFromStranger } from "./origins.ts";

const SESSION_COOKIE = "session_id";

export const namedToken = (c: ApiContext): string | undefined =>
  c.req.header("X-Auth-Token") || /^Bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "")?.[1];

/** A cookie counts only when no page of another origin made the request. */
export function tokenOf(c: ApiContext): string | undefined {
  const named = namedToken(c);
  if (named || !c.var.settings.enable_sessions || isFromStranger(c)) return named;
  return getCookie(c, SESSION_COOKIE) || undefined;
}

/** Why `api_acl` keeps a user out, if it does. */
function barOf(
  { var: { settings, address } }: ApiContext,
  user: Pick<Principal, "name" | "eauth">,
): string | undefined {
  const { api_acl: users } = settings;
  if (!users?.size) return undefined;
  const allowed = users.get(user.name) ?? [...users].find(([name]) => isCalled(user, name))?.[1] ?? users.get("*");
  return isAmong(address, allowed ?? []) ? undefined : `api_acl does not let ${user.name} come from ${address}.`;
}

/** Sets `c.var.principal`, or throws `NotSignedIn`. */
export async function principalOf(c: ApiContext, token = tokenOf(c)): Promise<Principal> {
  if (!token) throw new NotSignedIn("Sign in, and send the token as X-Auth-Token.");
  const principal = await accessOf(c.var.master).principal(token, c.var.address);
  if (!principal) throw new NotSignedIn("The token is not valid, or has expired.");
  const barred = barOf(c, principal);
  if (barred) throw new NotSignedIn(barred);
  c.set("principal", principal);
  return principal;
}

const withBar = (c: ApiContext, credentials: Credentials): Credentials => ({
  ...credentials,
  barred: barOf(c, { name: credentials.username, eauth: credentials.eauth }),
});

export const signIn = (c: ApiContext, credentials: Credentials, seconds?: number): Promise<Session> =>
  accessOf(c.var.master).signIn(withBar(c, credentials), c.var.address, seconds);

/** For a request that carries its own password. */
export async function authenticate(c: ApiContext, credentials: Credentials): Promise<Principal> {
  c.set("principal", await accessOf(c.var.master).authenticate(withBar(c, credentials), c.var.address));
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
