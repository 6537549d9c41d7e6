import { version } from "../../../../package.json";
import { accessOf, NotSignedIn, type Session as Opened, type Principal } from "../../../access/access.ts";
import * as auth from "../../auth.ts";
import type { ApiContext } from "../../context.ts";
import type { Handler } from "../handler.ts";
import { ORCHESTRATE } from "../run-call.ts";
import type { Abilities, Session } from "../shapes/session.ts";

function abilitiesOf(principal: Principal): Abilities {
  const startRuns = principal.may("runner", ORCHESTRATE);
  return {
    // These are filtered, not refused.
    ...{ readJobs: true, readEvents: true },
    readRuns: startRuns || principal.seesAll,
    startRuns,
    planRuns: startRuns,
    readKeys: principal.may("wheel", "key.list_all"),
    acceptKeys: principal.may("wheel", "key.accept"),
    rejectKeys: principal.may("wheel", "key.reject"),
    deleteKeys: principal.may("wheel", "key.delete"),
    readReactions: principal.seesAll,
  };
}

function sessionOf({ var: { master } }: ApiContext, principal?: Principal): Session {
  const kinds = accessOf(master).backends();
  if (!principal) return { kinds };
  const { name, eauth: kind, expires, csrf } = principal;
  const user = { name, kind, expires, may: abilitiesOf(principal) };
  return { master: { id: master.config.id, version }, kinds, user, csrf };
}

async function enter(c: ApiContext, session: Opened): Promise<Session> {
  const principal = await auth.principalOf(c, session.token);
  auth.setSessionCookie(c, session);
  return sessionOf(c, principal);
}

export const getSession: Handler<"getSession"> = async ({ c }) => {
  const principal = await auth.principalOf(c).catch((error) => {
    if (error instanceof NotSignedIn) return undefined;
    throw error;
  });
  return sessionOf(c, principal);
};

export const signIn: Handler<"signIn"> = async ({ c, body: { username, password, kind } }) =>
  enter(c, await auth.signIn(c, { username, password, eauth: kind }));

export const signInByLink: Handler<"signInByLink"> = async ({ c, master, body }) =>
  enter(c, await accessOf(master).redeemLink(body.code, c.var.address));

export const signOut: Handler<"signOut"> = async ({ c }) => {
  await auth.signOut(c);
  return {};
};
