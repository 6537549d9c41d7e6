// What is on a block device, and putting a file system there.
import { UserError } from "../../../shared/errors.ts";
import { type Bound, either, flag, integer, oneOf, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { operand, runTool, toolOutput } from "../../../shared/functions/tool.ts";

export type Tags = Map<string, string>;

/** `blkid` ends with this when it finds nothing. */
const NOTHING_FOUND = 2;

/** The tags of each device that `blkid` finds with these arguments. */
export async function blockTags(context: Context, ...args: string[]): Promise<Map<string, Tags>> {
  const { status, stdout, stderr } = await runTool(context, ["blkid", ...args]);
  if (status !== 0 && (status !== NOTHING_FOUND || /denied/.test(stderr))) {
    throw new UserError(`blkid ended with status ${status}: ${stderr.trim()}`);
  }
  const tags = (line: string): Tags =>
    new Map(
      [...line.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map(([, key = "", value = ""]) => [
        key,
        value.replace(/\\(.)/g, "$1"),
      ]),
    );
  return new Map(
    [...stdout.matchAll(/^(.+?): (\w+=".*)$/gm)].map(([, device = "", line = ""]) => [device, tags(line)]),
  );
}

/** Whether a device is named by a tag, as in `UUID=...`. */
export const isTag = (device: string): boolean => /^(PART)?(UUID|LABEL)=/i.test(device);

/** The devices that a path or a tag names. */
export const findDevices = (context: Context, device: string): Promise<Map<string, Tags>> =>
  isTag(device)
    ? blockTags(
        context,
        "-t",
        device.replace(/^\w+/, (key) => key.toUpperCase()),
      )
    : blockTags(context, device);

/** The device's own tags, past the cache of `blkid`. */
export const probe = async (context: Context, device: string): Promise<Tags> =>
  [...(await blockTags(context, "-p", device)).values()][0] ?? new Map();

export const formatArguments = {
  fs_type: optional(operand("The file system."), "ext4"),
  inode_size: optional(integer("The `-i` of mkfs: bytes for each inode on ext, an inode's size on XFS.")),
  lazy_itable_init: optional(either(integer(), flag(), "On ext: leave the inode tables to be cleared later.")),
  fat: optional(oneOf(["12", "16", "32"], "The kind of FAT.")),
  force: optional(flag("Format it even if it holds a file system or a partition table."), false),
};

export type Format = Bound<typeof formatArguments>;

function mkfsOptions({ fs_type, inode_size, lazy_itable_init, fat, force }: Format): string[] {
  const isExt = fs_type.startsWith("ext");
  const options: string[] = [];
  const add = (name: string, applies: boolean, ...words: string[]): void => {
    if (!applies) throw new UserError(`'${name}' has no meaning for ${fs_type}. Leave it out.`);
    options.push(...words);
  };
  if (inode_size) add("inode_size", isExt || fs_type === "xfs", "-i", isExt ? `${inode_size}` : `size=${inode_size}`);
  if (lazy_itable_init !== undefined)
    add("lazy_itable_init", isExt, "-E", `lazy_itable_init=${Number(lazy_itable_init)}`);
  if (fat) add("fat", fs_type.endsWith("fat"), "-F", fat);
  if (force && isExt) options.push("-F");
  if (force && ["xfs", "btrfs", "f2fs"].includes(fs_type)) options.push("-f");
  return options;
}

/** Without a terminal, most mkfs programs overwrite whatever is there and do not ask. */
export function protect(device: string, tags: Tags, { force }: Format): void {
  const held = tags.get("TYPE") ?? (tags.has("PTTYPE") ? "a partition table" : undefined);
  if (held && !force) throw new UserError(`${device} holds ${held}. To erase all that is on it, set 'force: True'.`);
}

export async function makeFileSystem(context: Context, device: string, format: Format): Promise<void> {
  await toolOutput(context, [`mkfs.${format.fs_type}`, ...mkfsOptions(format), device]);
}
