import fs from "node:fs";
import path from "node:path";
import { ownFolder } from "../../../shared/config/config.ts";
import { newHash } from "../../../shared/files/hash.ts";
import { downloadPath, isWebUrl, localPath } from "../../../shared/files/source.ts";
import { withoutCredentials } from "../../../shared/files/url.ts";
import type { Context } from "../../../shared/functions/context.ts";
import {
  change,
  deferred,
  defineState,
  failed,
  type Plan,
  type Report,
  type StateContext,
  unchanged,
} from "../../../shared/functions/state.ts";
import { readIfThere, replaceFile } from "../../../shared/host/atomic.ts";
import { lacking } from "../file/awaited.ts";
import { isFolder, remove, statOf } from "../file/paths.ts";
import { makeFolder, ownerIds, setPermissions } from "../file/permissions.ts";
import { findSource, statedDigest, verified } from "../file/source.ts";
import { compare, standingTops, strayOwners } from "./destination.ts";
import { conflict, type Extracted, extractedArguments } from "./extracted-arguments.ts";
import { type Format, formatOf, membersOf, runUnrar, runUnzip, trimmed, zip } from "./formats.ts";
import { listingOf, type Member, refuseEscapes, refuseStandingLinks, stripped } from "./members.ts";
import { extractTar, stripCountOf } from "./tar.ts";

interface Archive {
  readonly name: string;
  readonly file: string;
  readonly format: Format;
  readonly members: readonly Member[];
  /** The `source_hash` that it has now, and the one that it had when it was last unpacked here. */
  readonly hash?: string;
  readonly lastHash?: string;
}

const recordOf = (folder: string, source: string, { config }: Context): string =>
  path.join(ownFolder(config, "data"), "archives", newHash("sha256").update(`${folder}\0${source}`).digest("hex"));

async function unpack({ file, format }: Archive, args: Extracted, context: Context): Promise<string[]> {
  const { name, trim_output } = args;
  if (format === "rar") return trimmed(await runUnrar(file, name, {}, context), trim_output);
  if (format === "zip") {
    const byProgram = args.use_cmd_unzip || args.options;
    return trimmed(
      await (byProgram ? runUnzip(file, name, args, context) : (await zip()).extractZip(file, name, args)),
      trim_output,
    );
  }
  const names = await extractTar(file, name, args, context);
  return trimmed(args.options ? names : names.map((one) => one.replace(/\/$/, "")), trim_output, false);
}

/** Sets the owners and notes the hash. Gives the `changes` of that. */
function settle(archive: Archive, args: Extracted, context: Context): Record<string, true> {
  const strays = strayOwners(archive.members, args.name, args, true);
  const { uid, gid } = ownerIds(args);
  for (const file of strays) setPermissions(file, { user: uid?.toString(), group: gid?.toString() }, false);
  if (archive.hash) replaceFile(recordOf(args.name, archive.name, context), archive.hash, { makeFolders: true });
  return strays.length ? { "updated ownership": true } : {};
}

function planUnpacking(archive: Archive, args: Extracted, misfits: string[]): Plan {
  const { name } = args;
  if (misfits.length && !args.force && !args.clean && !args.clean_parent) {
    return failed(
      `These paths are of another type than the archive's members. Set force: True to replace them.\n${misfits.join("\n")}`,
    );
  }
  const leaving = args.clean_parent
    ? [name].filter(isFolder)
    : args.clean
      ? standingTops(archive.members, name)
      : misfits;
  refuseStandingLinks(archive.members, name, leaving);
  if (leaving.some((gone) => archive.file.startsWith(path.join(gone, "/"))))
    return failed(`Clearing the way would remove the archive itself, ${archive.file}.`);
  const apply = async (context: Context): Promise<Report> => {
    ownerIds(args);
    for (const file of leaving) remove(path.resolve(file));
    const isNew = !isFolder(name);
    makeFolder(name, { user: args.user });
    const extracted_files = await unpack(archive, args, context).catch((error: unknown) => {
      // What is left of a failed first attempt could pass for a whole one.
      if (isNew) remove(name);
      throw error;
    });
    const removed = args.clean_parent ? `Directory ${name}/ was removed prior to the extraction` : leaving;
    const changes = {
      removed: leaving.length ? removed : undefined,
      ...settle(archive, args, context),
      directories_created: isNew ? [`${name}/`] : undefined,
      extracted_files,
    };
    return { changes, comment: `Unpacked ${archive.name} in ${name}` };
  };
  return change({}, apply, `${archive.name} would be unpacked in ${name}`);
}

function planKnown(archive: Archive, args: Extracted): Plan {
  const { members, hash, lastHash } = archive;
  if (!members.length) return failed(`${archive.name} has nothing to unpack.`);
  if (!args.password && members.some(({ encrypted }) => encrypted))
    return failed(`${archive.name} is encrypted. Give its password.`);
  const { top_level_dirs, top_level_files } = listingOf(members);
  if (args.enforce_toplevel && (top_level_dirs.length > 1 || top_level_files.length)) {
    return failed(
      `${archive.name} has not one single folder at its top. Set enforce_toplevel: False to unpack it all the same.`,
    );
  }
  const { lacksAny, misfits } = compare(members, args.name);
  const isStale = args.source_hash_update && hash && lastHash && hash !== lastHash;
  if (args.overwrite || lacksAny || misfits.length || isStale) return planUnpacking(archive, args, misfits);

  const comment = `All of ${archive.name} is in ${args.name}`;
  const apply = (context: Context): Report => ({ changes: settle(archive, args, context), comment });
  if (strayOwners(members, args.name, args).length)
    return change({ "updated ownership": true }, apply, `${comment}, and its owner would be set`);
  const needsRecord = hash && !lastHash && (args.source_hash_update || args.skip_files_list_verify);
  return needsRecord ? deferred(() => ({ result: true, comment }), apply) : unchanged(comment);
}

async function planFetched(args: Extracted, context: StateContext): Promise<Plan> {
  const source = await findSource(args.name, args, context);
  const candidate = args.source.find(({ url }) => (localPath(url) ?? withoutCredentials(url)) === source.name) ?? {
    url: source.name,
  };
  const format = args.archive_format ?? formatOf(source.name);
  const wrong = conflict(args, format);
  if (wrong) return failed(wrong);
  const stated = await statedDigest(candidate, source.name, args, context);
  const [hash, lastHash] = [stated?.hex, readIfThere(recordOf(args.name, source.name, context))?.toString()];
  if (args.skip_files_list_verify && hash && hash === lastHash)
    return unchanged(`${source.name} was unpacked with this source_hash`);
  const file = await source.fetch();
  if (stated) await verified(file, source.name, stated);
  const listed = await membersOf(file, format, args, context);
  const members = stripped(listed, format === "tar" ? stripCountOf(args.options) : 0);
  for (const names of new Set([listed, members])) refuseEscapes(names);
  const warnings = args.source_hash_update && !hash ? ["source_hash_update does nothing without a source_hash."] : [];
  return { ...planKnown({ name: source.name, file, format, members, hash, lastHash }, args), warnings };
}

/** Whether only a download could tell what is to be done. */
function needsDownload({ source, name, skip_files_list_verify }: Extracted, context: Context): boolean {
  const isKnown = (url: string): boolean =>
    fs.existsSync(downloadPath(context.config, url)) ||
    (skip_files_list_verify && fs.existsSync(recordOf(name, withoutCredentials(url), context)));
  return source.every(({ url }) => isWebUrl(url) && !isKnown(url));
}

export const extracted = defineState({
  summary: "Unpack a tar, zip or rar archive, unless all of its members are there.",
  notes:
    "An archive with a member that would land outside the folder is refused whole. Tar archives need the program `tar`, and rar archives `unrar`, whose use is tested against its documented output only.",
  args: extractedArguments,
  aliases: { tar_options: "options", zip_options: "options", keep: "keep_source" },
  plan(args, context) {
    const { name, if_missing, source } = args;
    if (!source.length) return failed("'source' is empty.");
    if (statOf(name) && !isFolder(name)) return failed(`${name} is there, and is not a folder.`);
    if (if_missing && statOf(if_missing)) return unchanged(`${if_missing} is there`);
    const own = source.length === 1 ? localPath(source[0]?.url ?? "") : undefined;
    if (own && !statOf(own)) return lacking(own, context);
    if (!needsDownload(args, context)) return planFetched(args, context);
    return deferred(
      () => ({ comment: `The archive would be downloaded, and unpacked in ${name} if any of it is missing` }),
      async (write) => {
        const plan = await planFetched(args, write);
        return "apply" in plan
          ? { warnings: plan.warnings, ...(await plan.apply(write)) }
          : { ...plan, result: plan.kind === "unchanged" };
      },
    );
  },
});
