import { UserError } from "../../../shared/errors.ts";

/** For a plan: a tool, its user or a file may be the work of an earlier state. The apply says what is wrong. */
export async function ifPossible<T>(ask: () => Promise<T>): Promise<T | undefined> {
  try {
    return await ask();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
