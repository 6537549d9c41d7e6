import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";

const RETRY_MS = 500;
/** The last two are what SQLite makes of a quota, and of having no room for its index of the log. */
const NO_ROOM = ["ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"];

export const isOutOfRoom = (error: unknown): boolean => NO_ROOM.includes(codeOf(error) ?? "");

/**
 * For a write that work under way depends on: on a full disk it waits, where new work is refused. Writes that are asked
 * for meanwhile may come before it. Closing the store ends the wait.
 */
export async function whenThereIsRoom<T>(log: Logger, what: string, write: () => Promise<T>): Promise<T> {
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await write();
    } catch (error) {
      if (!isOutOfRoom(error)) throw error;
      if (isFirst) log.error(`${what} waits until it can be stored: ${messageOf(error)}.`);
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}
