// Who someone is. What they may do is on the `Principal`.
import { EventEmitter } from "node:events";
import { messageOf, UserError } from "../../shared/errors.ts";
import { equal, type Value } from "../../shared/values/value.ts";
import { type Master, perMaster } from "../services.ts";
import { accessOptions } from "./access.options.ts";
import { AuditLog, type Deed } from "./audit.ts";
import { principalOf } from "./door.ts";
import { Guard } from "./guard.ts";
import { type Credentials, Passwords } from "./passwords.ts";
import { EVERYTHING, Permissions } from "./permissions.ts";
import type { Identity, Principal } from "./principal.ts";
import { NotSignedIn } from "./refusals.ts";
import { type Held, type Holder, hasExpired, hashOf, type Kind, Secrets } from "./secrets.ts";
import { backendsIn, listFor } from "./users.ts";

export type { Deed } from "./audit.ts";
export type { Credentials } from "./passwords.ts";
export type { Identity, Principal, Side } from "./principal.ts";
export { NotAllowed, NotSignedIn, RunsNotAllowed, TooManyTries } from "./refusals.ts";

export interface Session extends Identity {
  /** It is stored hashed, so this is the only time that it is known. */
  readonly token: string;
  readonly expires: number;
}

export const LINK_SECONDS = 600;
const SWEEP_MS = 3_600_000;
/** How soon an open stream learns of an expiry, a reload, or a revocation on another master. */
const RECHECK_MS = 2000;

const csrfOf = (token: string): string => hashOf(`csrf ${token}`);

/** `address` is the client's. Each way in throws `NotSignedIn` or `TooManyTries`. */
export class Access {
  readonly log: AuditLog;
  readonly secrets: Secrets;
  readonly #passwords: Passwords;
  readonly #revocations = new EventEmitter().setMaxListeners(0);

  constructor(private readonly master: Master) {
    this.log = new AuditLog(master.store);
    this.secrets = new Secrets(master.store);
    this.#passwords = new Passwords(master, this.log);
    const sweep = (): Promise<void> =>
      this.sweep().catch((error) => master.log.error(`Old sessions were not deleted: ${messageOf(error)}`));
    const timer = setInterval(sweep, SWEEP_MS).unref();
    master.stopping.addEventListener("abort", () => clearInterval(timer));
    void sweep();
  }

  /** Deletes the sessions and the audit entries that have had their time. */
  async sweep(): Promise<void> {
    const { keep_audit_seconds: seconds } = accessOptions.read(this.master.config);
    await Promise.all([this.secrets.expire(), seconds > 0 && this.log.expire(Date.now() - seconds * 1000)]);
  }

  /** The back ends of `external_auth`, for a sign-in form. */
  backends(): string[] {
    return backendsIn(this.master.config);
  }

  /** Records what was done by a way that has no principal, such as a webhook. */
  audit(deed: Deed): Promise<void> {
    return this.log.add(deed);
  }

  /** `seconds` can make the session shorter than `token_expire`, but not longer. */
  async signIn(credentials: Credentials, address: string, seconds?: number): Promise<Session> {
    return this.#open({ ...(await this.#passwords.verify(credentials, address)), origin: address }, seconds);
  }

  /** For one request that carries its own password: it makes no session. */
  async authenticate(credentials: Credentials, address: string): Promise<Principal> {
    const holder = { ...(await this.#passwords.verify(credentials, address)), origin: address };
    const start = Date.now();
    const life = { start, expires: start + accessOptions.read(this.master.config).token_expire * 1000 };
    return this.#principalOf({ ...holder, ...life }, "", address, async () => !hasExpired(life));
  }

  /** The holder of a session's token or an API token. Ask for each request: nothing may keep a principal longer. */
  async principal(token: string, address: string): Promise<Principal | undefined> {
    const held = await this.secrets.find(hashOf(token));
    if (!held || held.kind === "link" || !this.#listOf(held).length) return undefined;
    try {
      return this.#principalOf(held, csrfOf(token), address, async () => Boolean(await this.secrets.find(held.hash)));
    } catch (error) {
      // A reload has made the list faulty, and has logged that.
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  /** Ends a session. It leaves an API token as it is. */
  async signOut(token: string, address: string): Promise<void> {
    const held = await this.revoke("session", hashOf(token));
    if (held) await this.audit({ user: held.name, address, action: "sign-out", what: held.eauth, allowed: true });
  }

  async revoke(kind: Kind, hash: string): Promise<Held | undefined> {
    const held = await this.secrets.remove(kind, hash);
    this.#revocations.emit("revoked");
    return held;
  }

  /** The token of a one-time link, for a session with all rights. */
  async createLink(user: string): Promise<string> {
    const holder = { name: user, eauth: "link", groups: [], perms: EVERYTHING, origin: "local" };
    const [token] = await this.secrets.issue("link", holder, LINK_SECONDS);
    await this.audit({ user, address: "local", action: "link", what: "made", allowed: true });
    return token;
  }

  async redeemLink(token: string, address: string): Promise<Session> {
    // The look-up comes first so that a stranger causes no write.
    const held = (await this.secrets.find(hashOf(token))) && (await this.secrets.remove("link", hashOf(token)));
    if (!held) throw new NotSignedIn("This link was used already, or has expired. 'master ui' prints a new one.");
    const { name, eauth, groups, perms } = held;
    return this.#open({ name, eauth, groups, perms, origin: address });
  }

  #listOf(holder: Holder): readonly Value[] {
    return holder.perms ?? listFor(this.master.config, holder);
  }

  async #open(holder: Holder, seconds = Number.POSITIVE_INFINITY): Promise<Session> {
    const { name, eauth, origin: address } = holder;
    const { token_expire } = accessOptions.read(this.master.config);
    const [[token, { start, expires = start }]] = await Promise.all([
      this.secrets.issue("session", holder, Math.min(seconds, token_expire)),
      this.audit({ user: name, address, action: "sign-in", what: eauth, allowed: true }),
    ]);
    return { name, eauth, perms: this.#listOf(holder), start, expires, token, csrf: csrfOf(token) };
  }

  #principalOf(
    held: Holder & Pick<Held, "start" | "expires">,
    csrf: string,
    address: string,
    isHeld: () => Promise<boolean>,
  ): Principal {
    const [{ name, eauth, start, expires }, perms] = [held, this.#listOf(held)];
    const guard = new Guard(this.master, this.log, { name, eauth, address, permissions: new Permissions(perms) });
    const isValid = async (): Promise<boolean> => (await isHeld()) && equal([...perms], [...this.#listOf(held)]);
    return principalOf(guard, { name, eauth, perms, start, expires, csrf }, (signal) => this.#while(isValid, signal));
  }

  #while(isValid: () => Promise<boolean>, signal: AbortSignal): AbortSignal {
    if (signal.aborted) return signal;
    const valid = new AbortController();
    const end = (): void => {
      clearInterval(timer);
      this.#revocations.off("revoked", recheck);
      signal.removeEventListener("abort", end);
      valid.abort(signal.reason ?? new NotSignedIn("The session has ended."));
    };
    const recheck = (): void => void isValid().then((holds) => holds || end(), end);
    const timer = setInterval(recheck, RECHECK_MS).unref();
    this.#revocations.on("revoked", recheck);
    signal.addEventListener("abort", end);
    return valid.signal;
  }
}

export const accessOf = perMaster((master) => new Access(master));
