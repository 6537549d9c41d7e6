import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { matchTop } from "../../../shared/state/highstate.ts";
import { type Answer, compileFailure } from "./session.ts";

/** The SLS names that the top file gives this minion, by environment, or why it cannot be used. */
export const topMatches = (context: Context, file: string | undefined): Promise<Map<string, string[]> | string> =>
  matchTop(context, file).catch((error: unknown) => {
    if (error instanceof UserError) return `The top file cannot be used: ${error.message}`;
    throw error;
  });

/** Does `work` with those names. A bad top file is a compile error. */
export async function withTopMatches(
  context: Context,
  file: string | undefined,
  work: (matches: Map<string, string[]>) => Promise<Answer>,
): Promise<Answer> {
  const matches = await topMatches(context, file);
  return typeof matches === "string" ? compileFailure([matches]) : work(matches);
}
