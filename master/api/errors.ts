// The status that each error is answered with.
import type { ErrorHandler } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { UserError } from "../../shared/errors.ts";
import { NotAllowed, NotSignedIn, TooManyTries } from "../access/access.ts";
import type { ApiContext, ApiEnv } from "./context.ts";

export class HttpError extends UserError {
  constructor(
    readonly status: ContentfulStatusCode,
    message: string,
  ) {
    super(message);
  }
}

export interface Failure {
  readonly status: ContentfulStatusCode;
  readonly message: string;
}

/** A fault of ours is logged, and the client learns nothing of it. It also sets the headers that the status calls for. */
export function failureOf(error: Error, c: ApiContext): Failure {
  const { message } = error;
  const { log, stopping } = c.var.master;
  if (error instanceof HttpError) return { status: error.status, message };
  if (error instanceof NotSignedIn) return { status: 401, message };
  if (error instanceof NotAllowed) return { status: 403, message };
  if (error instanceof TooManyTries) {
    c.header("Retry-After", String(error.retryAfterSeconds));
    return { status: 429, message };
  }
  if (stopping.aborted) return { status: 503, message: "The master is stopping." };
  if (error instanceof UserError) return { status: 400, message };
  if (error === c.env.incoming.errored) return { status: 400, message: "The request was cut off." };
  log.error(`${c.req.method} ${JSON.stringify(c.req.path)} failed: ${error.stack}`);
  return { status: 500, message: "An unexpected error occurred. See the master's log." };
}

/** Answers `{"error": MESSAGE}`. */
export const answerError: ErrorHandler<ApiEnv> = (error, c) => {
  const { status, message } = failureOf(error, c);
  return c.json({ error: message }, status);
};
