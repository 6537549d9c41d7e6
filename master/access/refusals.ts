import { UserError } from "../../shared/errors.ts";

/** The caller is not who they say, or no longer is. The message never says which part was wrong. */
export class NotSignedIn extends UserError {}

/** The caller is known, and may not do this. The message names no minion that the caller did not name. */
export class NotAllowed extends UserError {}

/** What a limited user is told of every run, whether or not it exists. */
export class RunsNotAllowed extends NotAllowed {
  constructor() {
    super(
      "An orchestration can reach any minion, and you are limited to some, so you can neither start nor read a run. " +
        "Its jobs on your minions are among your jobs.",
    );
  }
}

/** Too many sign-ins have failed. No password was looked at. */
export class TooManyTries extends UserError {
  constructor(readonly retryAfterSeconds: number) {
    super(`Too many sign-ins have failed. Try again in ${retryAfterSeconds} s.`);
  }
}
