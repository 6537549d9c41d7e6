// /login, /logout and /token.
import { integer, readAs } from "../../../shared/functions/args.ts";
import { repr } from "../../../shared/values/repr.ts";
import { type Dict, float, type Value } from "../../../shared/values/value.ts";
import { NotSignedIn, type Session } from "../../access/access.ts";
import { principalOf, setSessionCookie, signIn, signOut } from "../auth.ts";
import type { ApiContext } from "../context.ts";
import { HttpError } from "../errors.ts";
import { credentialsIn, readLowstates } from "./lowstate.ts";
import { answer } from "./media.ts";

const NEEDED = "Give username, password and eauth.";

const timesOf = ({ start, expires }: Session) => ({ start: float(start / 1000), expire: float(expires / 1000) });

/** Once each, with words before mappings. */
function sorted(perms: readonly Value[]): Value[] {
  const byText = new Map(perms.map((one) => [typeof one === "string" ? `0${one}` : `1${repr(one)}`, one]));
  return [...byText.keys()].sort().map((key) => byText.get(key) ?? null);
}

function lifeIn(low: Dict | undefined): number | undefined {
  const given = low?.get("token_expire") ?? null;
  const seconds = readAs(integer(), given) ?? 0;
  if (given !== null && seconds < 1) throw new HttpError(400, "token_expire must be a number of seconds, above 0.");
  return seconds || undefined;
}

export function askToLogIn(c: ApiContext): Response {
  c.header("WWW-Authenticate", "Session");
  return answer(c, { status: null, return: "Please log in" });
}

export async function logIn(c: ApiContext): Promise<Response> {
  const [low] = await readLowstates(c);
  const credentials = credentialsIn(low);
  if (!credentials) throw new NotSignedIn(NEEDED);
  const session = await signIn(c, credentials, lifeIn(low));
  const { token, name: user, eauth, perms } = session;
  setSessionCookie(c, session);
  // Hono would write the name in small letters, and shell scripts look for it as Salt spells it.
  c.env.outgoing.setHeader("X-Auth-Token", token);
  return answer(c, { return: [{ token, ...timesOf(session), user, eauth, perms: perms.length ? sorted(perms) : {} }] });
}

export async function logOut(c: ApiContext): Promise<Response> {
  if ((await principalOf(c)).eauth === "token") {
    throw new HttpError(400, "An API token has no session to end. 'master api-tokens revoke' ends the token.");
  }
  await signOut(c);
  return answer(c, { return: "Your token has been cleared" });
}

export async function makeTokens(c: ApiContext): Promise<Response> {
  const tokens = [];
  for (const low of await readLowstates(c)) {
    const credentials = credentialsIn(low);
    if (!credentials) throw new HttpError(400, NEEDED);
    const session = await signIn(c, credentials, lifeIn(low));
    tokens.push({ ...timesOf(session), name: session.name, eauth: session.eauth, token: session.token });
  }
  return answer(c, tokens);
}
