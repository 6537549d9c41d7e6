// What is mounted, and which swap space is in use.
import fs from "node:fs";
import path from "node:path";
import { named } from "../../../shared/functions/tool.ts";
import { attempt } from "../../grains/system.ts";
import { procRows } from "../status/proc.ts";

/** In fstab and in the kernel's tables, a blank in a field is written in octal. */
export const escapeField = (field: string): string =>
  field.replaceAll("\\ ", " ").replace(/[ \t\n]/g, (blank) => `\\${blank.charCodeAt(0).toString(8).padStart(3, "0")}`);

export const unescapeField = (field: string): string =>
  field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));

export interface Mount {
  readonly id: string;
  readonly parent: string;
  /** Its device's number, as `MAJOR:MINOR`. */
  readonly number: string;
  /** The folder of its file system that it shows. */
  readonly root: string;
  readonly point: string;
  readonly fstype: string;
  readonly device: string;
  /** Those of this mount, and those of its whole file system. */
  readonly options: readonly string[];
  readonly superOptions: readonly string[];
}

export function activeMounts(): Mount[] {
  return procRows("self/mountinfo").map((row) => {
    const [id = "", parent = "", number = "", root = "", point = "", options = ""] = row.map(unescapeField);
    const [fstype = "", ...rest] = row.slice(row.indexOf("-", 6) + 1).map(unescapeField);
    const [device = "", superOptions = ""] = rest.length > 1 ? rest : ["", ...rest];
    return {
      id,
      parent,
      number,
      root,
      point,
      fstype,
      device,
      options: options.split(","),
      superOptions: superOptions.split(","),
    };
  });
}

/** Both kinds of option, as /proc/mounts joins them. */
export function shownOptions({ options, superOptions }: Mount): string[] {
  const all = [...new Set([...options, ...superOptions])];
  return all.includes("ro") ? all.filter((one) => one !== "rw") : all;
}

export const realPath = (file: string): string => attempt(() => fs.realpathSync(file)) ?? path.resolve(file);

/** The uppermost mount on a folder. */
export function mountOn(folder: string): Mount | undefined {
  const real = realPath(folder);
  return activeMounts().findLast(({ point }) => point === real);
}

/** The mount that holds a path. */
export function mountOf(file: string): Mount | undefined {
  const real = realPath(file);
  return mountOn(real) ?? (real === "/" ? undefined : mountOf(path.dirname(real)));
}

export type Swap = Record<string, string | undefined>;

export function activeSwaps(): Map<string, Swap> {
  const rows = procRows("swaps").slice(1);
  return new Map(rows.map(([name = "", ...row]) => [unescapeField(name), named("type size used priority", row)]));
}

export const swapOn = (device: string): Swap | undefined => activeSwaps().get(realPath(device));
