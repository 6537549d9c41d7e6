// How a mount differs from what is wanted. The kernel shows options in its own spelling, and some not at all.
import fs from "node:fs";
import path from "node:path";
import { ownFolder } from "../../../shared/config/config.ts";
import { type Bound, flag, listOf, mapOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { wordsOf } from "../../../shared/functions/tool.ts";
import { gidOf, uidOf } from "../../../shared/host/accounts.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { equal } from "../../../shared/values/value.ts";
import { attempt, textOf } from "../../grains/system.ts";
import { findDevices, isTag } from "../disk/devices.ts";
import { statOf } from "../file/paths.ts";
import { type Mount, mountOf, mountOn, realPath, shownOptions } from "./active.ts";
import { isBind, type Request } from "./commands.ts";
import { mountOptions, withoutLastSlash } from "./fstab.ts";

export const comparisonArguments = {
  device_name_regex: optional(listOf(text(), "Patterns of other devices that may stay mounted there."), []),
  extra_mount_invisible_options: optional(mountOptions("More options that the kernel does not show."), []),
  extra_mount_invisible_keys: optional(mountOptions("More `KEY=` options that the kernel does not show."), []),
  extra_mount_ignore_fs_keys: optional(mapOf(mountOptions(), "Such keys, for each type of file system."), new Map()),
  extra_mount_translate_options: optional(mapOf(text(), "Options, each with the kernel's spelling of it."), new Map()),
  hidden_opts: optional(mountOptions("The same as `extra_mount_invisible_options`."), []),
  bind_mount_copy_active_opts: optional(flag("When a bind mount is remounted, keep its source's restrictions."), true),
};

export type Wanted = Request & Bound<typeof comparisonArguments> & { readonly device: string; readonly fstype: string };

/** Options that the kernel never shows, each with the one that it then must not show. */
const OPPOSITES = new Map(
  Object.entries({
    exec: "noexec",
    suid: "nosuid",
    dev: "nodev",
    async: "sync",
    atime: "noatime",
    diratime: "nodiratime",
    norelatime: "relatime",
    strictatime: "relatime",
  }),
);

/** Those that belong to one mount, not to its file system. */
const FLAGS = wordsOf("ro rw noexec nosuid nodev noatime nodiratime relatime nosymfollow");

/** Options and keys that only `mount`, its helpers or the boot read. */
const UNSHOWN =
  wordsOf(`defaults auto noauto nofail nobootwait _netdev comment user users nouser owner group loop offset
  bind rbind remount shared rshared private rprivate slave rslave bg fg intr nointr soft retry actimeo port credentials
  password pass secret secretfile reconnect delay_connect nonempty transform_symlinks direct-io-mode
  backup-volfile-servers`);

const UNITS = "kmgt";

const keyOf = (option: string): string => option.split("=")[0] ?? "";

function kernelSpelling(option: string, { fstype, extra_mount_translate_options }: Wanted): string {
  const translated = extra_mount_translate_options.get(option);
  if (translated !== undefined) return translated;
  if (option === "tcp" || option === "udp") return `proto=${option}`;
  const [key, value] = [keyOf(option), option.slice(option.indexOf("=") + 1)];
  const [, amount, unit = ""] = /^size=(\d+)([kmgt])$/.exec(option.toLowerCase()) ?? [];
  if (amount) return `size=${Number(amount) * 1024 ** UNITS.indexOf(unit)}k`;
  if (key === "mode") return `mode=${value.replace(/^0+(?=.)/, "")}`;
  if (key === "uid" || key === "gid") return `${key}=${(key === "uid" ? uidOf(value) : gidOf(value)) ?? value}`;
  return option.startsWith("user=") && fstype === "cifs" ? `username=${value}` : option;
}

function isUnshown(option: string, wanted: Wanted): boolean {
  const unshown = [
    ...UNSHOWN,
    ...wanted.hidden_opts,
    ...wanted.extra_mount_invisible_options,
    ...wanted.extra_mount_invisible_keys,
    ...(wanted.extra_mount_ignore_fs_keys.get(wanted.fstype) ?? (wanted.fstype === "ramfs" ? ["size"] : [])),
  ];
  const isDefault = wanted.fstype === "tmpfs" && ["mode=1777", "uid=0", "gid=0"].includes(option);
  return isDefault || /^x-/i.test(option) || unshown.includes(option) || unshown.includes(keyOf(option));
}

/** The options that a mount was last given here, and what the kernel showed for them. */
interface Memory {
  readonly opts: string[];
  readonly shown: string[];
}

const memoryFile = ({ config }: Context): string => path.join(ownFolder(config, "cache"), "mounts.json");

const memories = (context: Context): Record<string, Memory | undefined> =>
  attempt(() => JSON.parse(textOf(memoryFile(context)))) ?? {};

const comparedOptions = (wanted: Wanted, options = wanted.opts): string[] =>
  options.map((one) => kernelSpelling(one, wanted)).filter((one) => !isUnshown(one, wanted));

export function remember(context: Context, wanted: Wanted): void {
  const mount = mountOn(wanted.name);
  if (!mount) return;
  const all = { ...memories(context), [mount.point]: { opts: comparedOptions(wanted), shown: shownOptions(mount) } };
  replaceFile(memoryFile(context), JSON.stringify(all), { makeFolders: true, mode: 0o600 });
}

/** The options that are wanted and not in force, or in force and wanted no more. `listed` are those in fstab. */
export function driftedOptions(context: Context, mount: Mount, wanted: Wanted, listed: readonly string[]): string[] {
  const options = comparedOptions(wanted);
  const last = memories(context)[mount.point];
  // Asking again for the same would give the same, however the kernel spells it.
  if (last && equal(last.opts, options) && equal(last.shown, shownOptions(mount))) return [];
  const shown = shownOptions(mount).map((one) => kernelSpelling(one, wanted));
  const isMissing = (option: string): boolean => {
    const opposite = OPPOSITES.get(option);
    if (opposite) return shown.includes(opposite);
    return !shown.includes(option) && (!isBind(wanted) || FLAGS.includes(option));
  };
  const isDropped = (option: string): boolean =>
    shown.includes(option) && !["rw", "relatime"].includes(option) && !options.map(keyOf).includes(keyOf(option));
  return [...options.filter(isMissing), ...(last?.opts ?? comparedOptions(wanted, listed)).filter(isDropped)].sort();
}

/** A remount clears the flags that it does not name. */
export function remountOptions(wanted: Wanted): string[] {
  const source = isBind(wanted) && wanted.bind_mount_copy_active_opts ? mountOf(wanted.device) : undefined;
  return [...(source?.options ?? []), ...wanted.opts];
}

/** The path of a device that is named by a tag, and any other name as it is. Undefined if it is not there. */
export async function locateDevice(context: Context, device: string): Promise<string | undefined> {
  if (isTag(device)) return [...(await findDevices(context, device)).keys()][0];
  return /^\/[^/]/.test(device) && !statOf(device) ? undefined : device;
}

function deviceNumber(file: string): string | undefined {
  if (!statOf(file)?.isBlockDevice()) return undefined;
  const { rdev } = fs.statSync(file, { bigint: true });
  return `${(rdev >> 8n) & 0xfffn}:${(rdev & 0xffn) | ((rdev >> 12n) & 0xfff00n)}`;
}

export async function showsDevice(
  context: Context,
  mount: Mount,
  request: Request & { device: string },
): Promise<boolean> {
  const device = await locateDevice(context, request.device);
  if (device === undefined) return mount.device === request.device;
  // A FUSE device may start with its program, as in `sshfs#host:/folder`.
  if (withoutLastSlash(device.replace(/^\w+#/, "")) === withoutLastSlash(mount.device) && !isBind(request)) return true;
  if (!device.startsWith("/")) return mount.device === device;
  const [source, target] = [statOf(device), statOf(mount.point)];
  if (source && source.dev === target?.dev && source.ino === target.ino) return true;
  const image = textOf(`/sys/dev/block/${mount.number}/loop/backing_file`);
  return (
    !isBind(request) &&
    ([image, realPath(mount.device)].includes(realPath(device)) || deviceNumber(device) === mount.number)
  );
}
