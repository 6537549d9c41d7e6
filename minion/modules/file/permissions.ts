// A path's owner, group and mode: what is wanted, how it differs, and setting it.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { anyValue, kind, optional, text } from "../../../shared/functions/args.ts";
import { gidOf, uidOf } from "../../../shared/host/accounts.ts";
import { str } from "../../../shared/values/repr.ts";
import { existing, isFolder, statOf } from "./paths.ts";

export interface Permissions {
  readonly user?: string;
  readonly group?: string;
  readonly mode?: number;
}

export type Drift = { user?: string | number; group?: string | number; mode?: string };

/** A mode is always read as octal digits, whether YAML made text or a number of it. */
export const octalMode = kind("a mode in octal digits, such as 644", (value) => {
  const digits = /^["']?(?:0o)?0*([0-7]{1,4})["']?$/.exec(str(value))?.[1];
  return digits === undefined ? undefined : Number.parseInt(digits, 8);
});

export const ownerArguments = {
  user: optional(text("The owner, by name or number.")),
  group: optional(text("The group, by name or number.")),
};

export const modeText = (mode: number): string => (mode & 0o7777).toString(8).padStart(4, "0");

/** The mode for the folders of a file of this mode: who may use the file may enter them. */
export const folderModeFor = (mode: number | undefined): number | undefined =>
  mode === undefined
    ? undefined
    : [0o700, 0o070, 0o007].reduce((made, who) => made | (mode & who && (mode | 0o111) & who), 0);

/** The numbers of an owner and a group. An earlier state may still make them, so only an apply insists on them. */
export function ownerIds({ user, group }: Permissions): { uid?: number; gid?: number } {
  const [uid, gid] = [user ? uidOf(user) : undefined, group ? gidOf(group) : undefined];
  if (user && uid === undefined) throw new UserError(`The user '${user}' does not exist.`);
  if (group && gid === undefined) throw new UserError(`The group '${group}' does not exist.`);
  return { uid, gid };
}

const asWritten = (name: string): string | number => (/^\d+$/.test(name) ? Number(name) : name);

/** Gives a function that tells how a path differs from `wanted`, in the shape of Salt's `changes`. */
export function driftFrom({
  user,
  group,
  mode,
}: Permissions): (stats: Pick<fs.Stats, "uid" | "gid" | "mode">) => Drift {
  const [uid, gid] = [user && uidOf(user), group && gidOf(group)];
  return (stats) => {
    const drift: Drift = {};
    const isLink = (stats.mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK;
    if (user && uid !== stats.uid) drift.user = asWritten(user);
    if (group && gid !== stats.gid) drift.group = asWritten(group);
    if (mode !== undefined && !isLink && mode !== (stats.mode & 0o7777)) drift.mode = modeText(mode);
    return drift;
  };
}

export const isEmpty = (fields: object): boolean => Object.keys(fields).length === 0;

export function setPermissions(file: string, wanted: Permissions, follow = true): void {
  const stats = existing(file, follow);
  const { uid = stats.uid, gid = stats.gid } = ownerIds(wanted);
  const moves = uid !== stats.uid || gid !== stats.gid;
  if (moves) (follow ? fs.chownSync : fs.lchownSync)(file, uid, gid);
  // Changing the owner clears the set-id bits, so the mode is set again after it.
  if (!stats.isSymbolicLink() && (moves || wanted.mode !== undefined))
    fs.chmodSync(file, wanted.mode ?? stats.mode & 0o7777);
}

/** Makes a folder and its missing parents, each with these permissions. */
export function makeFolder(folder: string, wanted: Permissions = {}): void {
  if (isFolder(folder)) return;
  ownerIds(wanted);
  if (statOf(folder, false)) throw new UserError(`${folder} is there, and is not a folder.`);
  makeFolder(path.dirname(folder), wanted);
  // `recursive` lets a parallel state make it first.
  fs.mkdirSync(folder, { recursive: true, mode: wanted.mode });
  setPermissions(folder, wanted);
}

/** Makes the folder that a path lies in if `makedirs` allows, and otherwise insists that it is there. */
export function ensureParent(file: string, makedirs: boolean, wanted: Permissions = {}): void {
  const folder = path.dirname(file);
  if (makedirs) makeFolder(folder, wanted);
  else if (!isFolder(folder))
    throw new UserError(`The folder of ${file} is not there. Make it first, or set makedirs: True.`);
}

const onWindows = optional(anyValue("Only Windows reads it, as in Salt."));

/** Trees for several systems give these beside `user` and `mode`. */
export const windowsArguments = {
  win_owner: onWindows,
  win_perms: onWindows,
  win_deny_perms: onWindows,
  win_inheritance: onWindows,
  win_perms_reset: onWindows,
};
