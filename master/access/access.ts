// Who someone is. What they may do is on the `Principal`.
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isDict, type Value } from "../../shared/values/value.ts";
import { runsOf } from "../runs/runs.ts";
import { type Master, perMaster } from "../services.ts";
import type { Identity, Principal } from "./principal.ts";
import { NotSignedIn } from "./refusals.ts";

export type { Identity, Principal, Side } from "./principal.ts";
export { NotAllowed, NotSignedIn, TooManyTries } from "./refusals.ts";

export interface Credentials {
  readonly eauth: string;
  readonly username: string;
  readonly password: string;
}

export interface Session extends Identity {
  /** It is stored hashed, so this is the only time that it is known. */
  readonly token: string;
  readonly expires: number;
}

/** What someone did by a way that has no principal, such as a webhook. */
export interface Deed {
  readonly user: string;
  readonly address: string;
  readonly action: string;
  readonly what: string;
  readonly allowed: boolean;
}

/** `address` is the client's. Each way in throws `NotSignedIn` or `TooManyTries`. */
export interface Access {
  /** The back ends of `external_auth`, for a sign-in form. */
  backends(): string[];
  signIn(credentials: Credentials, address: string): Promise<Session>;
  /** For one request that carries its own password: it makes no session. */
  authenticate(credentials: Credentials, address: string): Promise<Principal>;
  /** The holder of a session's token or an API token. Ask for each request: nothing may keep a principal longer. */
  principal(token: string, address: string): Promise<Principal | undefined>;
  /** Ends a session. It leaves an API token as it is. */
  signOut(token: string, address: string): Promise<void>;
  /** The token of a one-time link, for a session with all rights. */
  createLink(user: string): Promise<string>;
  redeemLink(token: string, address: string): Promise<Session>;
  audit(deed: Deed): Promise<void>;
}

const EVERYTHING = [".*", "@runner", "@wheel", "@jobs"];
const random = (): string => randomBytes(20).toString("hex");

function unchecked(master: Master, identity: Identity): Principal {
  const [user, runs] = [identity.name, runsOf(master)];
  return {
    ...identity,
    limited: false,
    sees: async () => true,
    whileValid: (signal) => signal,
    checkJob: (_calls, target) => master.minions.resolve(target),
    publish: (job) => master.jobs.publish({ ...job, user }),
    may: () => true,
    permit: async () => {},
    call: (side, call, caller) => master[side](call, { ...caller, user }),
    async begin(side, call) {
      const jid = master.jobs.newJid();
      const outcome = master[side](call, { jid, user });
      outcome.catch(() => {});
      return { jid, outcome };
    },
    minions: master.minions,
    keys: { list: () => master.keys.list(), change: (action, keys) => master.keys[action](keys) },
    jobs: master.jobs,
    events: master.bus,
    runs: {
      list: (limit) => runs.list(limit),
      page: (id, after) => runs.page(id, after),
      follow: (id, after, signal) => runs.follow(id, after, signal),
      async start(call, id = master.jobs.newJid()) {
        await runs.start({ id, call, user });
        return id;
      },
      cancel: (id, how) => runs.cancel(id, how, user),
      resume: (id) => runs.resume(id, user),
    },
    requireWholeView() {},
  };
}

export const accessOf = perMaster((master): Access => {
  const sessions = new Map<string, Session>();
  const links = new Map<string, string>();
  function open(name: string, eauth: string, perms: readonly Value[]): Session {
    const start = Date.now();
    const session = { name, eauth, perms, start, expires: start + 43_200_000, token: random(), csrf: random() };
    sessions.set(session.token, session);
    return session;
  }
  const configured = (): Value | undefined => master.config.written.get("external_auth");
  async function signIn({ eauth, username, password }: Credentials): Promise<Session> {
    const all = configured();
    const block = isDict(all) && eauth === "file" ? all.get(eauth) : undefined;
    const perms = isDict(block) && block.get(username);
    const lines = isDict(block) ? (await readFile(String(block.get("^filename")), "utf8")).split("\n") : [];
    if (!Array.isArray(perms) || !lines.includes(`${username}:${password}`))
      throw new NotSignedIn("Could not sign in.");
    return open(username, eauth, perms);
  }
  return {
    backends: () => (isDict(configured()) ? ["file"] : []),
    signIn,
    authenticate: async (credentials) => unchecked(master, await signIn(credentials)),
    async principal(token) {
      const session = sessions.get(token);
      return session && unchecked(master, session);
    },
    signOut: async (token) => void sessions.delete(token),
    async createLink(user) {
      const token = random();
      links.set(token, user);
      return token;
    },
    async redeemLink(token) {
      const user = links.get(token);
      links.delete(token);
      if (user === undefined) throw new NotSignedIn("This link was used already, or has expired.");
      return open(user, "link", EVERYTHING);
    },
    audit: async (deed) => master.log.info(JSON.stringify(deed)),
  };
});
