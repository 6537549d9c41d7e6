// The master names the minion that published a job in the job's user. No account's name can hold a colon.
const PREFIX = "peer:";

export const peerUser = (minion: string): string => PREFIX + minion;

/** The minion that published a job of this user, if one did. */
export const publisherOf = (user: string): string | undefined =>
  user.startsWith(PREFIX) ? user.slice(PREFIX.length) : undefined;
