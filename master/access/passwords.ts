// Checks a name and a password. Whatever was wrong, the answer is the same, and is held back.
import { messageOf } from "../../shared/errors.ts";
import { sleepUntil } from "../../shared/functions/journal.ts";
import type { Master } from "../services.ts";
import type { AuditLog } from "./audit.ts";
import { NotSignedIn } from "./refusals.ts";
import { Throttle } from "./throttle.ts";
import { backendsIn, checkList, checkOf, listFor, namesGroups, type User } from "./users.ts";

export interface Credentials {
  readonly eauth: string;
  readonly username: string;
  readonly password: string;
  /** Why this user may not come this way. The attempt then fails as one with a wrong password does. */
  readonly barred?: string;
}

const FAILURE_MS = 500;
const LONGEST_NAME = 256;
const LONGEST_PASSWORD = 1024;

/** A colon marks the users that are not people, such as `peer:web1`. A directory would overlook spare blanks. */
const isName = (name: string): boolean =>
  name.length <= LONGEST_NAME && name === name.normalize("NFKC") && /^[^\s:\p{C}]+( [^\s:\p{C}]+)*$/u.test(name);

const isPassword = (text: string): boolean =>
  text.length > 0 && text.length <= LONGEST_PASSWORD && !text.includes("\0");

export class Passwords {
  readonly #throttle = new Throttle();

  constructor(
    private readonly master: Master,
    private readonly audit: AuditLog,
  ) {}

  async verify(credentials: Credentials, address: string): Promise<User> {
    const { eauth, username } = credentials;
    const offered = backendsIn(this.master.config);
    if (!offered.includes(eauth)) {
      const choice = offered.length ? `This master has ${offered.join(", ")}.` : "Set up 'external_auth'.";
      throw new NotSignedIn(`The back end ${JSON.stringify(eauth.slice(0, 40))} is not available. ${choice}`);
    }
    const [name, earliest] = [username.slice(0, LONGEST_NAME), Date.now() + FAILURE_MS];
    const user = await this.#throttle.attempt(name, address, async () => {
      const found = await this.#find(credentials, address).catch((error) => {
        this.master.log.error(`${JSON.stringify(name)} could not sign in by ${eauth}: ${messageOf(error)}`);
        return "A fault: see the master's log.";
      });
      if (typeof found !== "string") return found;
      await this.audit.add({ user: name, address, action: "sign-in", what: eauth, allowed: false, why: found });
      return undefined;
    });
    if (user) return user;
    await sleepUntil(earliest);
    throw new NotSignedIn("Could not authenticate using provided credentials");
  }

  /** The user, or why not. */
  async #find({ eauth, username, password, barred }: Credentials, address: string): Promise<User | string> {
    if (barred) return barred;
    const { config } = this.master;
    const check = await checkOf(config, eauth);
    const attempt = { username, password, address, needsGroups: namesGroups(config, eauth) };
    const groups = isName(username) && isPassword(password) ? await check(attempt) : undefined;
    if (!groups) return "Wrong name or password.";
    const user = { name: username, eauth, groups };
    const list = listFor(config, user);
    checkList(config, list);
    return list.length ? user : "external_auth gives no permission.";
  }
}
