// What differs between tar, zip and rar.
import { UserError } from "../../../shared/errors.ts";
import { either, flag, integer, kind, optional, secret, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { which } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { splitLines } from "../file/text-file.ts";
import type { Member } from "./members.ts";
import { listTar, type TarOptions } from "./tar.ts";

const FORMATS = ["tar", "zip", "rar"] as const;
export type Format = (typeof FORMATS)[number];

const format = kind("tar, zip or rar", (value) => FORMATS.find((one) => one === str(value).toLowerCase()));

export const archive_format = optional(format("The kind of archive. Default: as its name ends."));
export const password = optional(secret(text("The password of a zip archive.")));
export const extract_perms = optional(flag("Give a zip archive's members the modes that it records."), true);
export const trim_output = optional(either(integer("List only this many members, or with True, 100."), flag()), false);

export function formatOf(source: string): Format {
  const ending = /\.(zip|rar|tar(?:\.\w+)?|t[gxl]z|tbz2?|tzst)$/i.exec(source.replace(/\?.*/, ""))?.[1]?.toLowerCase();
  if (!ending)
    throw new UserError(`The name ${source} does not tell the kind of archive. Give archive_format: tar, zip or rar.`);
  return ending === "zip" || ending === "rar" ? ending : "tar";
}

export const zip = (): Promise<typeof import("./zip.ts")> => import("./zip.ts");

const unrar = (): string => (which("rar") && !which("unrar") ? "rar" : "unrar");

async function listRar(file: string, { exec }: Context): Promise<Member[]> {
  const { stdout } = await exec([unrar(), "lt", "-p-", "--", file], { check: true });
  return Array.from(stdout.matchAll(/^\s*Name: (.*)\n\s*Type: (.*)$/gm), ([, name = "", type = ""]) =>
    type === "Directory"
      ? { name: `${name}/`, kind: "dir" }
      : { name, kind: type.includes("symbolic") ? "link" : "file" },
  );
}

export async function membersOf(
  file: string,
  format: Format,
  options: TarOptions,
  context: Context,
): Promise<Member[]> {
  if (format === "tar") return listTar(file, options, context);
  return format === "zip" ? (await zip()).listZip(file) : listRar(file, context);
}

export function trimmed(names: string[], limit: number | boolean, saysSo = true): string[] {
  const count = limit === true ? 100 : limit;
  if (!count || names.length <= count) return names;
  return [...names.slice(0, count), ...(saysSo ? [`List trimmed after ${count} files.`] : [])];
}

export interface Unpacking {
  readonly options?: string;
  readonly password?: string;
  readonly excludes?: readonly string[];
  readonly runas?: string;
}

/** Gives the lines that the program prints. */
export async function runUnzip(
  file: string,
  folder: string,
  { options = "", password, excludes = [], runas }: Unpacking,
  { exec }: Context,
): Promise<string[]> {
  const words = shellSplit(options);
  // With nobody to ask, unzip would keep the old files.
  const overwrite = words.some((word) => /^-[a-zA-Z]*[no]/.test(word)) ? [] : ["-o"];
  const argv = [
    "unzip",
    ...(password ? ["-P", password] : []),
    ...overwrite,
    ...words,
    file,
    "-d",
    folder,
    ...(excludes.length ? ["-x", ...excludes] : []),
  ];
  return splitLines((await exec(argv, { user: runas, check: true })).stdout.trimEnd());
}

export async function runUnrar(
  file: string,
  folder: string,
  { excludes = [], runas }: Unpacking,
  { exec }: Context,
): Promise<string[]> {
  const argv = [unrar(), "x", "-idp", "-o+", "-p-", ...excludes.map((name) => `-x${name}`), "--", file, `${folder}/`];
  return splitLines((await exec(argv, { user: runas, check: true })).stdout.trimEnd());
}
