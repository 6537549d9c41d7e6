import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { isWebUrl, requireSource } from "../../../shared/files/source.ts";
import { type Bound, flag, integer, optional, text, words } from "../../../shared/functions/args.ts";
import { invoke } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import {
  defineFunction,
  type FunctionDefinition,
  type WithStatus,
  withStatus,
} from "../../../shared/functions/function.ts";
import { expandGlob } from "../../../shared/host/glob.ts";
import { renderText } from "../../../shared/render/pipeline.ts";
import { str } from "../../../shared/values/repr.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { absolutePath, remove } from "../file/paths.ts";
import { plainFetch, statedDigest } from "../file/source.ts";
import { splitLines } from "../file/text-file.ts";
import {
  archive_format,
  extract_perms,
  type Format,
  formatOf,
  membersOf,
  password,
  runUnrar,
  runUnzip,
  trim_output,
  trimmed,
  zip as zipModule,
} from "./formats.ts";
import { listingOf, type Member, refuseEscapes, refuseStandingLinks, stripped } from "./members.ts";

const template = optional(text("Render the paths with this engine: `jinja`."));
const runas = optional(text("Run as this user."));
const cwd = optional(absolutePath("The folder that relative paths start from."));
const archive = text("The archive.");
const sources = words("The paths to pack. They may be globs.");
const dest = text("The folder to unpack it in.");
const excludes = optional(words("Members to leave out."), []);
const options = optional(text("More options for the program."), "");

const fetching = {
  saltenv: optional(text("The environment of a salt:// source.")),
  source_hash: optional(text("The hash that a download must have.")),
  use_etag: optional(flag("Download it again only when its ETag changes."), false),
};
const name = text("A salt://, http(s):// or local path.");
const clean = optional(flag("Remove a download from the cache afterwards."), false);

async function fetchedMembers(
  args: Bound<typeof fetching> & { name: string; clean: boolean; options?: string },
  format: Format,
  context: Context,
): Promise<Member[]> {
  const stated = await statedDigest({ url: args.name, hash: args.source_hash }, args.name, plainFetch, context);
  const hash = stated && { algorithm: stated.algorithm, digest: stated.hex };
  const file = await requireSource(context, args.name, { saltenv: args.saltenv, useEtag: args.use_etag, hash });
  const members = await membersOf(file, format, { list_options: args.options }, context);
  if (args.clean && isWebUrl(args.name)) remove(file);
  return members;
}

export const list = defineFunction({
  summary: "The names in an archive.",
  effect: "reads",
  args: {
    name,
    archive_format,
    options: optional(text("A command that decompresses it, if tar cannot tell how.")),
    strip_components: optional(integer("Drop this many steps from each name."), 0),
    clean,
    verbose: optional(flag("Sort them into dirs, files and links, and those at the top."), false),
    ...fetching,
  },
  async run(args, context) {
    if (args.strip_components < 0) throw new UserError("strip_components cannot be negative.");
    const listing = listingOf(
      stripped(await fetchedMembers(args, args.archive_format ?? formatOf(args.name), context), args.strip_components),
    );
    return args.verbose ? listing : [...listing.dirs, ...listing.files, ...listing.links].sort();
  },
});

export const is_encrypted = defineFunction({
  summary: "Whether a zip archive needs a password.",
  effect: "reads",
  args: { name, clean, ...fetching },
  run: async (args, context) => (await fetchedMembers(args, "zip", context)).some(({ encrypted }) => encrypted),
});

interface Running {
  readonly template?: string;
  readonly runas?: string;
  readonly cwd?: string;
}

const rendered = (paths: string[], { template }: Running, context: Context): Promise<string[]> =>
  Promise.all(
    paths.map((source) => (template ? renderText(context, { source, path: "a path", renderer: template }) : source)),
  );

function expanded(patterns: readonly string[], { cwd }: Running): string[] {
  return patterns.flatMap((pattern) => {
    if (!cwd || path.isAbsolute(pattern) || !/[*?[]/.test(pattern)) return expandGlob(pattern);
    return expandGlob(path.join(cwd, pattern)).map((file) => path.relative(cwd, file));
  });
}

/** Gives the lines that the program prints, with its status. */
async function linesOf(argv: string[], { cwd, template, runas }: Running, context: Context): Promise<WithStatus> {
  const { value, retcode } = await invoke(context, "cmd.run", [argv], { cwd, template, runas });
  return withStatus(splitLines(str(value)), retcode);
}

export const tar = defineFunction({
  summary: "Run tar, and give the lines that it prints.",
  args: {
    options: text("Its options, ending in `f`, such as `czf`."),
    tarfile: archive,
    sources: optional(sources, []),
    dest: optional(dest),
    cwd,
    template,
    runas,
  },
  run: (args, context) =>
    linesOf(
      [
        "tar",
        ...shellSplit(args.options),
        args.tarfile,
        ...expanded(args.sources, args),
        ...(args.dest ? ["-C", args.dest] : []),
      ],
      args,
      context,
    ),
});

export const gzip = defineFunction({
  summary: "Compress a file with gzip, and give the lines that it prints.",
  args: { sourcefile: text("The file."), template, runas, options },
  run: (args, context) => linesOf(["gzip", ...shellSplit(args.options), "--", args.sourcefile], args, context),
});

export const gunzip = defineFunction({
  summary: "Decompress a file with gunzip, and give the lines that it prints.",
  args: { gzipfile: text("The file."), template, runas, options },
  run: (args, context) => linesOf(["gunzip", ...shellSplit(args.options), "--", args.gzipfile], args, context),
});

export const cmd_zip = defineFunction({
  summary: "Add paths to a zip archive with the program zip, and give the lines that it prints.",
  args: { zip_file: archive, sources, template, cwd, runas },
  run: (args, context) => linesOf(["zip", "-r", args.zip_file, "--", ...expanded(args.sources, args)], args, context),
});

export const zip = defineFunction({
  summary: "Make a new zip archive with the program zip, and give the names in it.",
  args: {
    zip_file: archive,
    sources,
    template,
    cwd,
    runas,
    zip64: optional(flag("Allow over 4 GiB, as is always done."), false),
  },
  async run(args, context) {
    const [file = "", ...patterns] = await rendered([args.zip_file, ...args.sources], args, context);
    if (!args.cwd && !patterns.every((one) => path.isAbsolute(one)))
      throw new UserError("A relative path in 'sources' needs 'cwd'.");
    const root = args.cwd ?? "/";
    const names = expanded(patterns, args).map((one) =>
      one.startsWith(path.join(root, "/")) ? path.relative(root, one) : one,
    );
    const draft = path.resolve(path.dirname(file), `.saltern-${crypto.randomUUID()}.zip`);
    await context.exec(["zip", "-r", "-q", draft, "--", ...names], { cwd: root, user: args.runas, check: true });
    fs.renameSync(draft, file);
    return (await zipModule()).namesInZip(file);
  },
});

export const rar = defineFunction({
  summary: "Add paths to a rar archive, and give the lines that the program prints.",
  args: { rarfile: archive, sources, template, cwd, runas },
  run: (args, context) =>
    linesOf(["rar", "a", "-idp", "--", args.rarfile, ...expanded(args.sources, args)], args, context),
});

/** The archive and the folder, once it is known that nothing would leave it. */
async function admitted(
  paths: [string, string],
  format: Format,
  args: Running,
  context: Context,
): Promise<[string, string]> {
  const [file = "", folder = ""] = (await rendered(paths, args, context)).map((one) => path.resolve(one));
  const members = await membersOf(await requireSource(context, file), format, {}, context);
  refuseEscapes(members);
  refuseStandingLinks(members, folder);
  return [file, folder];
}

const unzipper = (summary: string, byProgram: boolean): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "idempotent",
    args: { zip_file: archive, dest, excludes, options, template, runas, trim_output, password, extract_perms },
    async run(args, context) {
      const [file, folder] = await admitted([args.zip_file, args.dest], "zip", args, context);
      const { extractZip, namesInZip } = await zipModule();
      if (!byProgram && !args.runas && !args.options)
        return trimmed(await extractZip(file, folder, args), args.trim_output);
      if (!args.extract_perms) throw new UserError("The program unzip always sets the modes. Leave out extract_perms.");
      const printed = await runUnzip(file, folder, args, context);
      return trimmed(
        byProgram ? printed : (await namesInZip(file)).filter((one) => !args.excludes.includes(one)),
        args.trim_output,
      );
    },
  });

export const unzip = unzipper(
  "Unpack a zip archive, and give the names. `runas` and `options` need the program unzip.",
  false,
);
export const cmd_unzip = unzipper(
  "Unpack a zip archive with the program unzip, and give the lines that it prints.",
  true,
);

export const unrar = defineFunction({
  summary: "Unpack a rar archive, and give the lines that the program prints.",
  notes: "Tested against the program's documented output only.",
  effect: "idempotent",
  args: { rarfile: archive, dest, excludes, template, runas, trim_output },
  async run(args, context) {
    const [file, folder] = await admitted([args.rarfile, args.dest], "rar", args, context);
    return trimmed(await runUnrar(file, folder, args, context), args.trim_output);
  },
});
