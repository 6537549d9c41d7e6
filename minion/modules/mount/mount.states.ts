import { UserError } from "../../../shared/errors.ts";
import { flag, integer, oneOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { planStages, type Stage } from "../../../shared/functions/stages.ts";
import { defineState, unchanged } from "../../../shared/functions/state.ts";
import { awaiting, operand, toolOutput } from "../../../shared/functions/tool.ts";
import { compileRegex } from "../../../shared/values/regex.ts";
import { findDevices } from "../disk/devices.ts";
import { absolutePath, statOf } from "../file/paths.ts";
import { activeMounts, type Mount, mountOn, realPath, swapOn } from "./active.ts";
import { ensureMountPoint, mountNow, remountNow, unmountNow } from "./commands.ts";
import {
  comparisonArguments,
  driftedOptions,
  locateDevice,
  remember,
  remountOptions,
  showsDevice,
  type Wanted,
} from "./drift.ts";
import {
  agrees,
  config,
  dropEntry,
  entryFrom,
  fstabStage,
  match_on,
  mountOptions,
  putEntry,
  readEntries,
} from "./fstab.ts";

const point = absolutePath("The mount point.");
const user = optional(text("The user to run the command as."));
const opts = optional(mountOptions(), ["defaults"]);
const dump = optional(integer("The fifth field of the fstab entry."), 0);
const pass_num = optional(integer("When fsck checks it: the sixth field."), 0);

const mounting = (wanted: Wanted): Stage => ({
  done: "mounted",
  async run(context) {
    await mountNow(context, wanted);
    // With `nofail`, mount succeeds even if the device is not there.
    if (!mountOn(wanted.name)) throw new UserError(`mount reported no error, but nothing is on ${wanted.name}.`);
    remember(context, wanted);
    return { mount: true };
  },
});

const unmounting = (wanted: Wanted, why: string): Stage => ({
  done: `unmounted because ${why}`,
  async run(context) {
    if (!(await locateDevice(context, wanted.device))) {
      throw new UserError(`There is no device ${wanted.device}, so ${wanted.name} was left as it is.`);
    }
    await unmountNow(context, wanted.name, wanted.user);
    return { umount: `Forced unmount because ${why}` };
  },
});

function remounting(wanted: Wanted, why: string): Stage[] {
  // These take no new options while they are mounted.
  if (/^(nfs|cvfs|fuse)/.test(wanted.fstype)) return [unmounting(wanted, why), mounting(wanted)];
  const run: Stage["run"] = async (context) => {
    await remountNow(context, { ...wanted, opts: remountOptions(wanted) });
    remember(context, wanted);
    return { umount: `Forced remount because ${why}` };
  };
  return [{ done: `remounted because ${why}`, run }];
}

async function mending(context: Context, mount: Mount, wanted: Wanted, fstab: string): Promise<Stage[]> {
  const isTolerated = wanted.device_name_regex.some((pattern) => compileRegex(pattern).match(mount.device));
  if (!isTolerated && !(await showsDevice(context, mount, wanted))) {
    return [unmounting(wanted, `it held ${mount.device}, not ${wanted.device}`), mounting(wanted)];
  }
  const listed = readEntries(fstab).findLast((entry) => agrees(entry, { name: wanted.name }));
  const drifted = driftedOptions(context, mount, wanted, listed?.opts.split(",") ?? []);
  return drifted.length ? remounting(wanted, `options (${drifted}) changed`) : [];
}

function makingFolder(wanted: Wanted): Stage[] {
  const run: Stage["run"] = () => {
    ensureMountPoint(wanted);
    return {};
  };
  return wanted.mkmnt && !statOf(wanted.name) ? [{ done: "made", run }] : [];
}

export const mounted = defineState({
  summary: "Keep a file system mounted, and listed in fstab.",
  notes: "When a watched state changes, it is remounted. Tested with tmpfs and bind mounts.",
  args: {
    name: point,
    device: operand("A path, a tag such as `UUID=...`, or a remote share."),
    fstype: operand("The type of file system."),
    mkmnt: optional(flag("Make the mount point if it is missing."), false),
    opts,
    dump,
    pass_num,
    config,
    persist: optional(flag("List it in fstab."), true),
    mount: optional(flag("Mount it now."), true),
    user,
    match_on,
    ...comparisonArguments,
  },
  async plan(args, context) {
    if (args.persist && !statOf(args.config)) return awaiting(`${args.config} does not exist`);
    const current = mountOn(args.name);
    const missing = args.mount ? [mounting(args)] : makingFolder(args);
    const stages = current && args.mount ? await mending(context, current, args, args.config) : missing;
    const edit = args.persist ? putEntry(args.config, entryFrom(args), args.match_on) : undefined;
    return planStages(args.name, [...stages, fstabStage(args.config, edit, { change: "update" })], "is as wanted");
  },
  onWatch: (args) =>
    args.mount && mountOn(args.name)
      ? planStages(args.name, remounting(args, "a watched state changed"), "")
      : unchanged(`${args.name} is not mounted by this state`),
});

export const unmounted = defineState({
  summary: "Keep a folder free of mounts.",
  args: {
    name: point,
    device: optional(operand("Only if this device is what is mounted, or listed.")),
    config,
    persist: optional(flag("Remove it from fstab too."), false),
    user,
  },
  async plan({ name, device, config, persist, user }, context) {
    const current = mountOn(name);
    const isMounted = current && (!device || (await showsDevice(context, current, { name, device, opts: [] })));
    const run: Stage["run"] = async (writing) => {
      const stacked = device ? [current] : activeMounts().filter(({ point }) => point === realPath(name));
      for (const _ of stacked) if (mountOn(name)) await unmountNow(writing, name, user);
      return { umount: true };
    };
    const edit = persist ? dropEntry(config, { name, device }) : undefined;
    const stages = [
      isMounted ? { done: "unmounted", run } : undefined,
      fstabStage(config, edit, { removed: "purged" }),
    ];
    return planStages(name, stages, current ? `holds ${current.device}, not ${device}` : "is not mounted");
  },
});

export const swap = defineState({
  summary: "Keep swap space in use, and listed in fstab.",
  notes: "An entry that fstab has for it keeps its options. Tested against a stand-in for `swapon`.",
  args: {
    name: operand("The device or file, or a tag such as `UUID=...`."),
    persist: optional(flag("List it in fstab."), true),
    config,
  },
  async plan({ name, persist, config }, context) {
    const device = (await locateDevice(context, name)) ?? name;
    const run: Stage["run"] = async (writing) => {
      await toolOutput(writing, ["swapon", device]);
      const inUse = swapOn(device);
      if (!inUse) throw new UserError(`swapon reported no error, but ${name} is not in use.`);
      return inUse;
    };
    const entry = entryFrom({ device: name, name: "none", fstype: "swap", opts: [], dump: 0, pass_num: 0 });
    const isListed = readEntries(config).some((one) => agrees(one, { device: name, fstype: "swap" }));
    const edit = persist && !isListed ? putEntry(config, entry, ["device"]) : undefined;
    const stages = [
      swapOn(device) ? undefined : { done: "activated", run },
      fstabStage(config, edit, { change: "update" }),
    ];
    return planStages(`The swap space ${name}`, stages, "is in use");
  },
});

const entryArguments = { name: operand("The device."), fs_file: operand("The mount point, or `none` for swap.") };

const mount_by = optional(
  oneOf(["device", "label", "uuid", "partlabel", "partuuid"], "Name the device this way in fstab."),
);

/** Undefined unless exactly one device has the name, and it has such a tag. */
async function renamed(context: Context, device: string, by?: string): Promise<string | undefined> {
  const tag = by?.toUpperCase();
  if (!tag || device.startsWith(by === "device" ? "/" : `${tag}=`)) return device;
  const [found, surplus] = await findDevices(context, device);
  if (!found || surplus) return undefined;
  if (by === "device") return found[0];
  return found[1].has(tag) ? `${tag}=${found[1].get(tag)}` : undefined;
}

export const fstab_present = defineState({
  summary: "Keep an entry in fstab.",
  args: {
    ...entryArguments,
    fs_vfstype: operand("The type of file system."),
    fs_mntops: opts,
    fs_freq: dump,
    fs_passno: pass_num,
    mount_by,
    config,
    mount: optional(flag("Mount it when the entry is added."), true),
    match_on,
    not_change: optional(flag("Leave an entry that is there as it is."), false),
    fs_mount: optional(flag("Only AIX's file has this field.")),
  },
  async plan(args, context) {
    const { fs_file: name, fs_vfstype: fstype, fs_mntops: opts, config } = args;
    const device = await renamed(context, args.name, args.mount_by);
    if (!device) return awaiting(`${args.name} is not one device that has a ${args.mount_by}`);
    const entry = entryFrom({ device, name, fstype, opts, dump: args.fs_freq, pass_num: args.fs_passno });
    const edit = putEntry(config, entry, args.match_on, args.not_change);
    const run: Stage["run"] = async (writing) => {
      await mountNow(writing, { name, device, fstype, opts });
      return {};
    };
    const mounts = args.mount && edit.outcome === "new" && fstype !== "swap" && !mountOn(name);
    return planStages(
      name,
      [fstabStage(config, edit), mounts ? { done: "mounted", run } : undefined],
      `is in ${config}`,
    );
  },
});

export const fstab_absent = defineState({
  summary: "Keep an entry out of fstab.",
  args: { ...entryArguments, mount_by, config },
  async plan({ name, fs_file, mount_by, config }, context) {
    // A device that is gone has no tags, and its entry is then known by the mount point alone.
    const device = (await renamed(context, name, mount_by)) ?? (fs_file.startsWith("/") ? undefined : name);
    return planStages(
      fs_file,
      [fstabStage(config, dropEntry(config, { name: fs_file, device }))],
      `is not in ${config}`,
    );
  },
});
