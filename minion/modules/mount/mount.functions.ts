import { messageOf, UserError } from "../../../shared/errors.ts";
import { flag, integer, oneOf, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction, type WithStatus, withStatus } from "../../../shared/functions/function.ts";
import { operand, toolOutput } from "../../../shared/functions/tool.ts";
import { which } from "../../../shared/host/exec.ts";
import type { Data } from "../../../shared/values/value.ts";
import { blockTags, type Tags } from "../disk/devices.ts";
import {
  activeMounts,
  activeSwaps,
  escapeField,
  type Mount,
  mountOf,
  mountOn,
  shownOptions,
  swapOn,
} from "./active.ts";
import { mountNow, remountNow, unmountNow } from "./commands.ts";
import { showsDevice } from "./drift.ts";
import { config, dropEntry, entryFrom, match_on, mountOptions, putEntry, readEntries } from "./fstab.ts";

const name = operand("The mount point.");
const device = operand("The device.");
const fstype = operand("The type of file system.");
const opts = optional(mountOptions(), ["defaults"]);
const user = optional(text("The user to run the command as."));
const util = optional(oneOf(["mount"], "Images are not mounted through guestfs or qemu-nbd."));

function inDetail(mount: Mount, tags?: Tags): Record<string, Data> {
  const [major, minor] = mount.number.split(":");
  return {
    mountid: mount.id,
    parentid: mount.parent,
    major,
    minor,
    root: mount.root,
    opts: mount.options,
    superopts: mount.superOptions,
    device_uuid: tags?.get("UUID")?.toLowerCase() ?? null,
    device_label: tags?.get("LABEL") ?? null,
  };
}

export const active = defineFunction({
  summary: "What is mounted, by mount point.",
  effect: "reads",
  args: { extended: optional(flag("Give device numbers, UUIDs and labels too."), false) },
  async run({ extended }, context) {
    const tags = extended && which("blkid") ? await blockTags(context) : undefined;
    const describe = (mount: Mount): Data => ({
      device: mount.device,
      alt_device: mount.device,
      fstype: mount.fstype,
      ...(extended ? inDetail(mount, tags?.get(mount.device)) : { opts: shownOptions(mount) }),
    });
    return new Map(activeMounts().map((mount) => [escapeField(mount.point), describe(mount)]));
  },
});

export const is_mounted = defineFunction({
  summary: "Whether something is mounted on a folder.",
  effect: "reads",
  args: { name },
  run: ({ name }) => mountOn(name) !== undefined,
});

export const get_mount_from_path = defineFunction({
  summary: "The mount point that a path is below.",
  effect: "reads",
  args: { path: text("The path.") },
  run: ({ path }) => mountOf(path)?.point ?? "/",
});

export const get_device_from_path = defineFunction({
  summary: "The device that holds a path.",
  effect: "reads",
  args: { path: text("The path.") },
  run: ({ path }) => mountOf(path)?.device,
});

export const fstab = defineFunction({
  summary: "The entries of fstab, by mount point. One that repeats gets an underscore after its name.",
  effect: "reads",
  args: { config },
  run({ config }) {
    const entries = new Map<string, Data>();
    for (const { name, device, fstype, opts, dump, pass_num } of readEntries(config)) {
      let key = name;
      while (entries.has(key)) key += "_";
      entries.set(key, { device, fstype, opts: opts.split(","), dump, pass: pass_num });
    }
    return entries;
  },
});

export const set_fstab = defineFunction({
  summary: "Put an entry in fstab. Gives `new`, `change` or `present`.",
  effect: "idempotent",
  args: {
    name,
    device,
    fstype,
    opts,
    dump: optional(integer("The fifth field."), 0),
    pass_num: optional(integer("The sixth field."), 0),
    config,
    test: optional(flag("Only tell what would happen."), false),
    match_on,
    not_change: optional(flag("Leave an entry that is there as it is."), false),
  },
  run(args) {
    const edit = putEntry(args.config, entryFrom(args), args.match_on, args.not_change);
    if (!args.test) edit.write();
    return edit.outcome;
  },
});

export const rm_fstab = defineFunction({
  summary: "Remove an entry from fstab.",
  effect: "idempotent",
  args: { name, device, config },
  run({ name, device, config }) {
    dropEntry(config, { name, device })?.write();
    return true;
  },
});

/** True, or what went wrong, as a text. */
const outcome = (work: Promise<void>): Promise<true | WithStatus> =>
  work.then(
    () => true,
    (error) => withStatus(messageOf(error), 1),
  );

const how = {
  mkmnt: optional(flag("Make the mount point if it is missing."), false),
  fstype: optional(text("The type of file system.")),
  opts,
  user,
};

export const mount = defineFunction({
  summary: "Mount a file system. Gives True, or what went wrong.",
  args: { name, device: optional(operand("The device. Without one, fstab says what to mount.")), ...how, util },
  run: (args, context) => outcome(mountNow(context, args)),
});

export const remount = defineFunction({
  summary: "Give a mount new options, or mount it. Gives True, or what went wrong.",
  args: { name, device, ...how },
  run: (args, context) => outcome((mountOn(args.name) ? remountNow : mountNow)(context, args)),
});

export const umount = defineFunction({
  summary: "Unmount a file system. Gives True, or what went wrong.",
  args: { name, device: optional(operand("Only if this device is what is mounted.")), user, util },
  async run({ name, device, user }, context) {
    const current = mountOn(name);
    if (!current) return `Nothing is mounted on ${name}.`;
    if (device && !(await showsDevice(context, current, { name, device, opts: [] }))) {
      return withStatus(`${name} holds ${current.device}, not ${device}.`, 1);
    }
    return outcome(unmountNow(context, name, user));
  },
});

export const swaps = defineFunction({
  summary: "The swap space in use, by device.",
  effect: "reads",
  args: {},
  run: activeSwaps,
});

const space = operand("The device or file.");

export const swapon = defineFunction({
  summary: "Start to use swap space. Gives its `stats`, and whether it is `new`.",
  effect: "idempotent",
  args: { name: space, priority: optional(integer("Space of a higher priority is used first.")) },
  async run({ name, priority }, context) {
    const isNew = !swapOn(name);
    if (isNew) await toolOutput(context, ["swapon", ...(priority === undefined ? [] : ["-p", `${priority}`]), name]);
    const stats = swapOn(name);
    if (!stats) throw new UserError(`swapon reported no error, but ${name} is not in use.`);
    return { stats, new: isNew };
  },
});

export const swapoff = defineFunction({
  summary: "Stop using swap space. None if it was not in use.",
  effect: "idempotent",
  args: { name: space },
  async run({ name }, context) {
    if (!swapOn(name)) return null;
    await toolOutput(context, ["swapoff", name]);
    return !swapOn(name);
  },
});
