// The kernel's parameters: in force, below /proc/sys, and for the next boot, in a file.
import fs from "node:fs";
import { codeOf, messageOf, UserError } from "../../../shared/errors.ts";
import { kind, optional, readAs, text } from "../../../shared/functions/args.ts";
import { wordsOf } from "../../../shared/functions/tool.ts";
import { attempt } from "../../grains/system.ts";
import { readLines, writeLines } from "../file/lines.ts";
import { absolutePath, statOf } from "../file/paths.ts";

export const ROOT = "/proc/sys";

/** In a dotted name a slash stands for a dot, as in `net.ipv4.conf.eth0/100.forwarding`. */
export const swapSeparators = (name: string): string => name.replace(/[./]/g, (mark) => (mark === "." ? "/" : "."));

const pathOf = (name: string): string => `${ROOT}/${/^[^.]*\//.test(name) ? name : swapSeparators(name)}`;

const parameterName = kind("a parameter's name, such as vm.swappiness", (value) =>
  typeof value === "string" && /^\w[^\s=]*$/.test(value) && !pathOf(value).split("/").includes("..")
    ? value
    : undefined,
);

const oneLine = kind("one line of text, or a number", (value) => {
  const read = typeof value === "boolean" ? String(Number(value)) : readAs(text(), value)?.trim();
  return read?.includes("\n") ? undefined : read;
});

export const name = parameterName("The parameter.");
export const value = oneLine("Its value.");
export const config = optional(absolutePath("The file to keep it in. By default, that of `sysctl.default_config`."));

export const defaultConfig = (): string =>
  fs.existsSync("/run/systemd/system") ? "/etc/sysctl.d/99-salt.conf" : "/etc/sysctl.conf";

/** Undefined if it is not there, or can only be written. */
export const valueInForce = (name: string): string | undefined =>
  attempt(() => fs.readFileSync(pathOf(name), "utf8").replace(/\n$/, ""));

export function putInForce(name: string, value: string): void {
  if (!statOf(pathOf(name))?.isFile())
    throw new UserError(`The kernel has no parameter ${name}. Is its module loaded?`);
  try {
    fs.writeFileSync(pathOf(name), `${value}\n`);
  } catch (error) {
    const why = codeOf(error) === "EINVAL" ? "the kernel does not take that value." : messageOf(error);
    throw new UserError(`Cannot set ${name} to '${value}': ${why}`);
  }
}

/** A `-` before a name only tells the boot to pass over an error. */
export function parseSetting(line: string): [name: string, value: string] | undefined {
  const [, key, setting = ""] = /^\s*-?([^#;=\s]+)\s*=(.*)$/.exec(line) ?? [];
  return key === undefined ? undefined : [key, setting.trim()];
}

const isSame = (a: string | undefined, b: string): boolean => a !== undefined && `${wordsOf(a)}` === `${wordsOf(b)}`;

/** What puts a value in force and in the file; undefined if it is in both. */
export function pendingChange(name: string, value: string, file: string): (() => void) | undefined {
  const old = readLines(file);
  const isOwn = (line: string): boolean => pathOf(parseSetting(line)?.[0] ?? "") === pathOf(name);
  const isStale = (line: string): boolean => isOwn(line) && !isSame(parseSetting(line)?.[1], value);
  const isListed = old.some(isOwn);
  if (isListed && !old.some(isStale) && isSame(valueInForce(name), value)) return undefined;
  const line = `${name} = ${value}`;
  return () => {
    // The kernel comes first, so that a value that it refuses never reaches the file.
    putInForce(name, value);
    writeLines(file, isListed ? old.map((one) => (isStale(one) ? line : one)) : [...old, line], { folders: {} });
  };
}
