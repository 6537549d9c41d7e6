// Where the daemon's duties are kept. This is all that a daemon with none loads of them, beside duties.ts.
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { jidFileName } from "../running.ts";

/** Each is an option, a key of the pillar, and a module. */
export const SUBJECTS = ["schedule", "beacons"] as const;
export type Subject = (typeof SUBJECTS)[number];

export const savedFile = (config: Config, subject: Subject): string =>
  path.join(ownFolder(config, "data"), `${subject}.yaml`);

/** While it exists it counts in place of the saved one. A new start of the daemon removes it. */
export const unsavedFile = (config: Config, subject: Subject): string =>
  path.join(ownFolder(config, "run"), `${subject}.yaml`);

export const notesFolder = (config: Config): string => path.join(ownFolder(config, "data"), "scheduled");

/** Says what a job of the schedule is, from before it starts until the master has its result. */
export const noteFile = (config: Config, jid: string): string => path.join(notesFolder(config), jidFileName(jid));
