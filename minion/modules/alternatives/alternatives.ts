// The links of /etc/alternatives, through Debian's and SUSE's update-alternatives or Red Hat's alternatives.
import fs from "node:fs";
import { integer, kind, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { which } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";
import { absolutePath, statOf } from "../file/paths.ts";
import { tool } from "../pkg/managers/manager.ts";

export const name = kind(
  "a name with no slash or blank",
  (value) => /^[^\s/-][^\s/]*$/.exec(str(value))?.[0],
)("The group's name, such as `editor`.");
export const path = text("One of its programs.");
export const installArguments = {
  name,
  link: absolutePath("The link that users run, such as /usr/bin/editor."),
  path: absolutePath("The program."),
  priority: integer("In automatic mode, the highest wins."),
};

const program = (): string => (which("update-alternatives") ? "update-alternatives" : "alternatives");

export async function run(context: Context, ...words: (string | number)[]): Promise<string> {
  return (await tool(context, [program(), ...words.map(String)])).stdout.trim();
}

/** What the tool says of a group, be it that there is none. */
export async function display(group: string, context: Context): Promise<string> {
  const { stdout, stderr } = await tool(context, [program(), "--display", group], { accept: "any" });
  return (stdout || stderr).trim();
}

/** The programs of a group, with their priorities. */
export async function choices(group: string, context: Context): Promise<Map<string, number>> {
  const rows = (await display(group, context)).matchAll(/^(\/.*?) - (?:family \S+ )?priority (-?\d+)/gm);
  return new Map([...rows].map(([, file = "", priority]) => [file, Number(priority)]));
}

export function current(group: string): string | false {
  const link = `/etc/alternatives/${group}`;
  return statOf(link, false)?.isSymbolicLink() === true && fs.readlinkSync(link);
}

const RECORDS = ["/var/lib/dpkg/alternatives", "/var/lib/alternatives", "/var/lib/rpm/alternatives"];

/** Both tools start a group's record with its mode and its link. */
export function record(group: string): { mode?: string; link?: string } {
  const content = RECORDS.map((folder) => readIfThere(`${folder}/${group}`)).find(Boolean);
  const [mode, link] = content?.toString().split("\n") ?? [];
  return { mode, link };
}
