// Turns any source that users name into a file on this machine.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { type Config, ownFolder } from "../config/config.ts";
import { messageOf, UserError } from "../errors.ts";
import type { Context } from "../functions/context.ts";
import { readIfThere, replaceFile } from "../host/atomic.ts";
import { openRequest } from "../host/http.ts";
import { statIfThere } from "./folders.ts";
import { hashFile, newHash } from "./hash.ts";
import { parseSaltUrl, withoutCredentials } from "./url.ts";

export interface FetchOptions {
  /** For a `salt://` source that names none. Default: the context's. */
  readonly saltenv?: string;
  /** The digest that a download must have. A cached copy that has it is not downloaded again. */
  readonly hash?: { readonly algorithm: string; readonly digest: string };
  /** False accepts any certificate. */
  readonly verifySsl?: boolean;
  /** Ask the server whether the cached copy is still current. */
  readonly useEtag?: boolean;
  readonly headers?: Readonly<Record<string, string>>;
}

export const isWebUrl = (url: string): boolean => /^https?:\/\//i.test(url);

/** The path that an absolute path or a `file://` URL stands for. */
export function localPath(url: string): string | undefined {
  const file = url.replace(/^file:\/\/(localhost(?=\/))?/, "");
  return file.startsWith("/") ? file : undefined;
}

/** Where the download of a URL is kept. It ends in the URL's own file name, by which archives are told apart. */
export function downloadPath(config: Config, url: string): string {
  const name = URL.canParse(url) ? path.basename(new URL(url).pathname).slice(-200) : "";
  const key = newHash("sha256").update(url).digest("hex").slice(0, 32);
  return path.join(ownFolder(config, "cache"), "downloads", key, name || "index");
}

async function download(context: Context, url: string, options: FetchOptions): Promise<string | undefined> {
  const { hash, useEtag } = options;
  const [file, shown] = [downloadPath(context.config, url), withoutCredentials(url)];
  const isCached = fs.existsSync(file);
  if (hash && isCached && (await hashFile(file, hash.algorithm)) === hash.digest.toLowerCase()) return file;

  const etagFile = `${file}.etag`;
  const etag = useEtag && isCached && !hash ? readIfThere(etagFile)?.toString() : undefined;
  const headers = { ...options.headers, ...(etag ? { "if-none-match": etag } : {}) };
  const response = await openRequest(url, { headers, verify: options.verifySsl, signal: context.job.signal });
  const status = response.statusCode;
  if (status !== 200) {
    response.destroy();
    if (status === 304 && etag) return file;
    if (status === 404 || status === 410) return undefined;
    throw new UserError(`Could not download ${shown}: the server answered ${status} ${response.statusMessage}.`);
  }

  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = path.join(path.dirname(file), `.${randomUUID()}`);
  try {
    await pipeline(response, fs.createWriteStream(draft));
    const digest = hash && (await hashFile(draft, hash.algorithm));
    if (hash && digest !== hash.digest.toLowerCase()) {
      throw new Error(`its ${hash.algorithm} checksum is ${digest}, and ${hash.digest} was expected`);
    }
    fs.rmSync(etagFile, { force: true });
    fs.renameSync(draft, file);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw new UserError(`Could not download ${shown}: ${messageOf(error)}.`);
  }
  if (useEtag && response.headers.etag) replaceFile(etagFile, response.headers.etag);
  return file;
}

/**
 * A path, to be read only, that holds the content of a `salt://`, `file://`, `http://` or `https://` URL or of an
 * absolute path. Undefined if there is no such file; any other failure throws.
 */
export async function fetchSource(
  context: Context,
  url: string,
  options: FetchOptions = {},
): Promise<string | undefined> {
  const served = parseSaltUrl(url);
  if (served) return context.files.cache(served.path, served.saltenv ?? options.saltenv ?? context.saltenv);
  if (isWebUrl(url)) return download(context, url, options);
  const file = localPath(url);
  if (file !== undefined) return statIfThere(file)?.isFile() ? file : undefined;
  const forms = "an absolute path, or start with salt://, file://, http:// or https://";
  throw new UserError(`The source '${withoutCredentials(url)}' must be ${forms}.`);
}

/** Like `fetchSource`, but a missing file is an error. */
export async function requireSource(context: Context, url: string, options: FetchOptions = {}): Promise<string> {
  const file = await fetchSource(context, url, options);
  if (file !== undefined) return file;
  const served = parseSaltUrl(url);
  const where = served ? ` in the environment '${served.saltenv ?? options.saltenv ?? context.saltenv}'` : "";
  throw new UserError(`The source '${withoutCredentials(url)}' was not found${where}.`);
}
