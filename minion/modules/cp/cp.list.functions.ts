// What the file server has.
import fs from "node:fs";
import { posix } from "node:path";
import type { Listing } from "../../../shared/files/client.ts";
import { hashFile } from "../../../shared/files/hash.ts";
import { fetchSource } from "../../../shared/files/source.ts";
import { parseSaltUrl } from "../../../shared/files/url.ts";
import { flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { listSls } from "../../../shared/state/sls-names.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Data } from "../../../shared/values/value.ts";
import { inEnvironment, saltenv, served, source } from "./transfer.ts";

const lister = (
  what: string,
  pick: (listing: Listing, isWanted: (name: string) => boolean) => Data,
): FunctionDefinition =>
  defineFunction({
    summary: `List the ${what} of the file server.`,
    effect: "reads",
    args: { saltenv, prefix: optional(text("Only paths that start so."), "") },
    async run(args, context) {
      const prefix = args.prefix.replace(/^\/+|\/+$/g, "");
      const listing = await context.files.list(args.saltenv ?? context.saltenv, posix.dirname(prefix));
      return pick(listing, (name) => name.startsWith(prefix));
    },
  });

export const list_master = lister("files", ({ files }, isWanted) => files.filter(isWanted));
export const list_master_dirs = lister("folders", ({ directories }, isWanted) => directories.filter(isWanted));
export const list_master_symlinks = lister(
  "symbolic links",
  ({ symlinks }, isWanted) => new Map([...symlinks].filter(([name]) => isWanted(name))),
);

export const list_states = defineFunction({
  summary: "List the SLS names of the file server.",
  effect: "reads",
  args: { saltenv },
  run: (args, context) => listSls(context.files, args.saltenv ?? context.saltenv),
});

export const envs = defineFunction({
  summary: "List the environments of the file server.",
  effect: "reads",
  args: {},
  run: (_, { files }) => files.environments(),
});

async function digestOf(context: Context, url: string, algorithm: string): Promise<string | undefined> {
  if (algorithm === "sha256" && parseSaltUrl(url)) {
    const file = served(context, url);
    return (await context.files.stat(file.path, file.saltenv))?.sha256;
  }
  const file = await fetchSource(context, url);
  return file && hashFile(file, algorithm);
}

export const hash_file = defineFunction({
  summary: "Give a file's checksum, of the kind that the option `hash_type` names.",
  effect: "reads",
  args: { path: source, saltenv },
  async run(args, context) {
    const hash_type = str(context.config.written.get("hash_type") ?? "sha256");
    const hsum = await digestOf(inEnvironment(context, args.saltenv), args.path, hash_type);
    if (hsum) return { hsum, hash_type };
    return parseSaltUrl(args.path) ? "" : {};
  },
});

async function modeOf(context: Context, url: string): Promise<number | undefined> {
  if (!parseSaltUrl(url)) {
    const file = await fetchSource(context, url);
    return file === undefined ? undefined : fs.statSync(file).mode & 0o7777;
  }
  const file = served(context, url);
  return (await context.files.stat(file.path, file.saltenv))?.mode;
}

export const stat_file = defineFunction({
  summary: "Give a file's mode, or None if there is no such file.",
  effect: "reads",
  args: {
    path: source,
    saltenv,
    octal: optional(flag("As octal digits. Otherwise the number, with its type bits."), true),
  },
  async run(args, context) {
    const mode = await modeOf(inEnvironment(context, args.saltenv), args.path);
    if (mode === undefined) return null;
    return args.octal ? mode.toString(8).padStart(4, "0") : mode | fs.constants.S_IFREG;
  },
});
