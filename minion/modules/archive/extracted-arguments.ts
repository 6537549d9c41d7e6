import { type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import { absolutePath } from "../file/paths.ts";
import { ownerArguments } from "../file/permissions.ts";
import { candidates, sourceArguments } from "../file/source.ts";
import { archive_format, extract_perms, type Format, password, trim_output } from "./formats.ts";

export const extractedArguments = {
  name: absolutePath("The folder to unpack it in."),
  ...sourceArguments,
  source: candidates(sourceArguments.source.doc),
  source_hash_update: optional(flag("Unpack it again when `source_hash` changes."), false),
  skip_files_list_verify: optional(flag("Do nothing if it was last unpacked with this `source_hash`."), false),
  password,
  options: optional(text("Options for tar or unzip, such as `--strip-components=1`.")),
  list_options: optional(text("A command that decompresses it, if tar cannot tell how.")),
  force: optional(flag("Remove paths that are of another type than their members."), false),
  overwrite: optional(flag("Unpack it on every run."), false),
  clean: optional(flag("Before unpacking, remove the paths at the archive's top."), false),
  clean_parent: optional(flag("Before unpacking, remove the whole folder."), false),
  ...ownerArguments,
  if_missing: optional(absolutePath("Do nothing if this path is there.")),
  trim_output,
  use_cmd_unzip: optional(flag("Use the program unzip. Default: only with `options`.")),
  extract_perms,
  enforce_toplevel: optional(flag("Refuse an archive that has not one single folder at its top."), true),
  enforce_ownership_on: optional(
    absolutePath("Set the owner and group here and below, in place of the archive's own paths."),
  ),
  archive_format,
};

export type Extracted = Bound<typeof extractedArguments>;

export function conflict(args: Extracted, format: Format): string | undefined {
  const within = args.enforce_ownership_on;
  if (args.skip_files_list_verify && args.skip_verify) return "Give skip_files_list_verify or skip_verify, not both.";
  if (args.clean && args.clean_parent) return "Give clean or clean_parent, not both.";
  if (within && !`${within}/`.startsWith(args.name.replace(/\/?$/, "/")))
    return `enforce_ownership_on must lie within ${args.name}.`;
  if (args.password && format !== "zip") return "'password' is for zip archives only.";
  if (args.options && format === "rar") return "'options' is for tar and zip archives only.";
  if (args.options && format === "zip" && args.use_cmd_unzip === false)
    return "'options' needs the program unzip. Leave out use_cmd_unzip.";
  return undefined;
}
