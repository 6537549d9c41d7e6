// What a reaction starts runs as the user `Reactor:ID`. Jobs, runs and runners hand their user on to all that they
// start, so every consequence of a reaction can be traced to it, across processes and restarts.
import type { Job } from "./context.ts";

const PREFIX = "Reactor:";

export const userOfReaction = (id: string): string => PREFIX + id;

/** The id of the reaction that a user stands for, if any. */
export const reactionOf = (user: string | undefined): string | undefined =>
  user?.startsWith(PREFIX) ? user.slice(PREFIX.length) : undefined;

/** Events come together, and nobody is there to try again, so a reaction's state runs wait for each other. */
export const queuesByDefault = ({ user }: Job, concurrent: boolean): boolean =>
  !concurrent && reactionOf(user) !== undefined;
