// Users' and groups' names and numbers. The local files are read first, as that needs no process; then NSS is asked.
import { readIfThere } from "./atomic.ts";

type Database = "passwd" | "group";

function entry(database: Database, key: string, field: 0 | 2): string[] | undefined {
  const find = (text = ""): string[] | undefined =>
    text
      .split("\n")
      .map((line) => line.split(":"))
      .find((fields) => fields.length > 2 && fields[field] === key);
  const local = find(readIfThere(`/etc/${database}`)?.toString());
  if (local) return local;
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return find(spawnSync("getent", [database, "--", key], { encoding: "utf8" }).stdout ?? "");
}

function idOf(database: Database, name: string): number | undefined {
  const id = /^\d+$/.test(name) ? name : entry(database, name, 0)?.[2];
  return id === undefined ? undefined : Number(id);
}

/** Digits are taken as the number itself. */
export const uidOf = (user: string): number | undefined => idOf("passwd", user);
export const gidOf = (group: string): number | undefined => idOf("group", group);
export const userName = (uid: number): string | undefined => entry("passwd", String(uid), 2)?.[0];
export const groupName = (gid: number): string | undefined => entry("group", String(gid), 2)?.[0];

export interface Account {
  readonly name: string;
  readonly uid: number;
  readonly gid: number;
  readonly home: string;
  readonly shell: string;
}

export function accountOf(user: string): Account | undefined {
  const [name, , uid, gid, , home = "", shell = ""] = entry("passwd", user, /^\d+$/.test(user) ? 2 : 0) ?? [];
  return name === undefined ? undefined : { name, uid: Number(uid), gid: Number(gid), home, shell };
}

/** Whether /etc/group lists the user as a member of some group. */
export const hasLocalGroups = (user: string): boolean =>
  (readIfThere("/etc/group")?.toString() ?? "")
    .split("\n")
    .some((line) => line.split(":")[3]?.split(",").includes(user));
