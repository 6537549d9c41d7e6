// The `source` arguments that `file.managed`, `archive.extracted` and their kin share.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { hashFile } from "../../../shared/files/hash.ts";
import { isWebUrl, localPath, requireSource } from "../../../shared/files/source.ts";
import { parseSaltUrl, withoutCredentials } from "../../../shared/files/url.ts";
import { type Bound, flag, kind, optional, text } from "../../../shared/functions/args.ts";
import { tryBind } from "../../../shared/functions/bind.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { openRequest } from "../../../shared/host/http.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, isDict, type Value } from "../../../shared/values/value.ts";
import { findDigest, parseDigest } from "./checksums.ts";
import type { Digest, Source } from "./content.ts";
import { statOf } from "./paths.ts";

export interface Candidate {
  readonly url: string;
  readonly hash?: string;
}

export const candidatesOf = (value: Value): Candidate[] =>
  asList(value).flatMap((one) => {
    if (!isDict(one)) return one ? { url: str(one) } : [];
    return [...one].map(([url, hash]) => ({ url: str(url), hash: hash ? str(hash) : undefined }));
  });

export const candidates = kind("a path or URL, or a list of them", candidatesOf);

export const sourceArguments = {
  source: optional(candidates("A salt://, http(s):// or local path. Of a list, the first that is there is used."), []),
  source_hash: optional(text("The source's hash, as `HEX` or `TYPE=HEX`, or the path or URL of a file of hashes.")),
  source_hash_name: optional(text("The name to look for in that file.")),
  skip_verify: optional(flag("Take a download with no hash."), false),
  verify_ssl: optional(flag("Check the server's certificate."), true),
  use_etag: optional(flag("Take a download with no hash, and fetch it again only when its ETag changes."), false),
  keep_source: optional(flag("Keep a download in the cache."), true),
};

export type SourceOptions = Bound<typeof sourceArguments>;

/** Those arguments at their defaults, for a state that takes only some of them. */
export const plainFetch: SourceOptions = tryBind({ args: sourceArguments }, [], new Map()).bound;

const sha256 = (hex: string): Digest => ({ algorithm: "sha256", hex });

function cached(url: string, options: SourceOptions, context: Context, digest?: Digest): Promise<string> {
  const hash = digest && { algorithm: digest.algorithm, digest: digest.hex };
  return requireSource(context, url, { hash, verifySsl: options.verify_ssl, useEtag: options.use_etag });
}

/** The hash that the user gave for a source, looked up if it names a file of hashes. */
export async function statedDigest(
  { url, hash }: Candidate,
  target: string,
  options: SourceOptions,
  context: Context,
): Promise<Digest | undefined> {
  const stated = hash || options.source_hash;
  if (!stated || options.skip_verify) return undefined;
  const direct = parseDigest(stated);
  if (direct) return direct;
  if (!/^(\/|\w+:\/\/)/.test(stated)) {
    throw new UserError(
      `source_hash must be a hash such as sha256=HEX, or the path or URL of a file of hashes, not '${stated}'.`,
    );
  }
  const own = path.basename(url.replace(/[?#].*/, ""));
  const names = [options.source_hash_name ?? [], path.basename(target), own].flat();
  const found = findDigest(fs.readFileSync(await cached(stated, options, context), "utf8"), names);
  if (found) return found;
  throw new UserError(
    `${withoutCredentials(stated)} has no hash for ${own}. If it lists it by another name, give source_hash_name.`,
  );
}

export async function verified(file: string, name: string, digest: Digest): Promise<string> {
  const actual = await hashFile(file, digest.algorithm);
  if (actual === digest.hex) return file;
  throw new UserError(`The ${digest.algorithm} of ${name} is ${actual}, and source_hash says ${digest.hex}.`);
}

export async function servedSource(url: string, context: Context): Promise<Source | undefined> {
  const { path = "", saltenv = context.saltenv } = parseSaltUrl(url) ?? {};
  const found = await context.files.stat(path, saltenv);
  const fetch = async (): Promise<string> => {
    const file = await context.files.cache(path, saltenv);
    if (!file) throw new UserError(`${url} was removed while it was being fetched.`);
    return file;
  };
  return found && { name: url, digest: sha256(found.sha256), mode: found.mode, size: found.size, fetch };
}

async function local(
  candidate: Candidate,
  target: string,
  options: SourceOptions,
  context: Context,
): Promise<Source | undefined> {
  const file = localPath(candidate.url) ?? candidate.url;
  const stats = statOf(file);
  if (!stats?.isFile()) return undefined;
  const stated = await statedDigest(candidate, target, options, context);
  const digest = stated ?? sha256(await hashFile(file, "sha256", context.config));
  return {
    name: file,
    digest,
    mode: stats.mode & 0o7777,
    fetch: async () => (stated ? verified(file, file, stated) : file),
  };
}

async function download(
  candidate: Candidate,
  target: string,
  options: SourceOptions,
  context: Context,
): Promise<Source> {
  const name = withoutCredentials(candidate.url);
  const stated = await statedDigest(candidate, target, options, context);
  if (!stated && !options.skip_verify && !options.use_etag) {
    throw new UserError(`${name} cannot be verified. Give source_hash, or set skip_verify: True.`);
  }
  let file: Promise<string> | undefined;
  const fetch = (): Promise<string> => {
    file ??= cached(candidate.url, options, context, stated).then((copy) => {
      if (!options.keep_source) context.job.afterwards(() => fs.promises.rm(copy, { force: true }));
      return copy;
    });
    return file;
  };
  return { name, digest: stated ?? sha256(await hashFile(await fetch())), fetch };
}

export async function answers(url: string, options: SourceOptions, context: Context): Promise<boolean> {
  const request = { method: "HEAD", verify: options.verify_ssl, signal: context.job.signal };
  const response = await openRequest(url, request).catch(() => undefined);
  response?.destroy();
  return response?.statusCode !== undefined && response.statusCode < 400;
}

/** The first source that is there. `target` is the file that it is for, which a list of hashes may name. */
export async function findSource(target: string, options: SourceOptions, context: Context): Promise<Source> {
  for (const candidate of options.source) {
    const { url } = candidate;
    let found: Source | undefined;
    if (url.startsWith("salt://")) found = await servedSource(url, context);
    else if (isWebUrl(url)) {
      const isThere = options.source.length === 1 || (await answers(url, options, context));
      found = isThere ? await download(candidate, target, options, context) : undefined;
    } else if (/^(?!file:)\w+:\/\//.test(url)) {
      throw new UserError(
        `${url.split(":")[0]}:// sources are not supported. Use salt://, http(s):// or a local path.`,
      );
    } else found = await local(candidate, target, options, context);
    if (found) return found;
  }
  const names = options.source.map(({ url }) => withoutCredentials(url)).join(", ");
  throw new UserError(`The source was not found in the environment '${context.saltenv}': ${names}`);
}
