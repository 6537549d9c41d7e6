import type { Context } from "../../functions/context.ts";
import { journalOf } from "../../functions/journal.ts";

/** Tries until the outcome is good or the time is up. Whether to try again is stored, so a replay takes the same turns. */
export async function keepTrying<T>(
  context: Context,
  { seconds, interval }: { seconds: number; interval: number },
  attempt: (number: number) => Promise<T>,
  isGood: (outcome: T) => boolean,
): Promise<T> {
  const journal = journalOf(context);
  const deadline = await journal.deadline("give up", seconds);
  for (let number = 1; ; number++) {
    const outcome = await attempt(number);
    const mayGoOn = (): boolean => Date.now() < deadline && !context.job.stopping.aborted;
    if (isGood(outcome) || !(await journal.step("try again", mayGoOn, { idempotent: true }))) return outcome;
    await journal.sleep("pause", interval, context.job.stopping);
  }
}
