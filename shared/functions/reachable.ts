// States that manage a server's contents, when an earlier state of the run may be what installs or starts the server.
import { UserError } from "../errors.ts";
import { change, type Plan } from "./state.ts";

/** A server's client is missing, or the server does not answer or let it in. */
export class UnreachableError extends UserError {}

/** With no way to the server, a dry run predicts a change and says why it cannot know; an apply fails. */
export async function whenReachable(plan: () => Promise<Plan>): Promise<Plan> {
  try {
    return await plan();
  } catch (error) {
    if (!(error instanceof UnreachableError)) throw error;
    return change({}, () => Promise.reject(error), `It cannot be checked yet. ${error.message}`);
  }
}

/** A change that a dry run words as "would be" and does not list, as Salt's database and container states do. */
export const willBe = (subject: string, done: string, changes: Plan["changes"], work: () => Promise<unknown>): Plan =>
  change(
    {},
    () => work().then(() => ({ changes, comment: `${subject} was ${done}.` })),
    `${subject} would be ${done}.`,
  );
