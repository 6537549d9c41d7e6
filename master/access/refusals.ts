import { UserError } from "../../shared/errors.ts";

/** The caller is not who they say, or no longer is. The message never says which part was wrong. */
export class NotSignedIn extends UserError {}

/** The caller is known, and may not do this. The message names no minion that the caller did not name. */
export class NotAllowed extends UserError {}

/** Too many sign-ins have failed. No password was looked at. */
export class TooManyTries extends UserError {
  constructor(readonly retryAfterSeconds: number) {
    super(`Too many sign-ins have failed. Try again in ${retryAfterSeconds} s.`);
  }
}
