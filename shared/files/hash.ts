import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../config/config.ts";
import { UserError } from "../errors.ts";
import { readIfThere, replaceFile } from "../host/atomic.ts";

const CHUNK_BYTES = 1 << 20;
const REMEMBERED_FILES = 50_000;
/** From this size on, reading a file costs far more than keeping a note of its digest. */
const NOTED_BYTES = 16 << 20;

/** Timestamps can be this coarse. A file that changed more recently could change again and keep them. */
const SETTLED_MS = 2500;

const remembered = new Map<string, { identity: string; digest: Promise<string> }>();

/** A hash by Python's name for it. */
export function newHash(algorithm: string): ReturnType<typeof createHash> {
  const name = algorithm.toLowerCase().replace("_", "-");
  try {
    return createHash({ blake2b: "blake2b512", blake2s: "blake2s256" }[name] ?? name);
  } catch {
    throw new UserError(
      `The hash type '${algorithm}' is not supported. Use md5, sha1, sha224, sha256, sha384 or sha512.`,
    );
  }
}

async function digestOf(file: string, size: number, algorithm: string): Promise<string> {
  const hash = newHash(algorithm);
  if (size <= CHUNK_BYTES) return hash.update(fs.readFileSync(file)).digest("hex");
  const handle = await fs.promises.open(file);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (;;) {
      const { bytesRead } = await handle.read(buffer, 0, CHUNK_BYTES);
      if (bytesRead === 0) return hash.digest("hex");
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await handle.close();
  }
}

/** `identity` changes with the content: nobody can set a file's ctime. */
async function noted(config: Config, key: string, identity: string, make: () => Promise<string>): Promise<string> {
  const note = path.join(ownFolder(config, "cache"), "digests", createHash("sha256").update(key).digest("hex"));
  try {
    const [known, digest] = readIfThere(note)?.toString().split(" ") ?? [];
    if (known === identity && digest) return digest;
    fs.mkdirSync(path.dirname(note), { recursive: true, mode: 0o700 });
  } catch {
    return make(); // A user who cannot use the cache only loses time.
  }
  const digest = await make();
  try {
    replaceFile(note, `${identity} ${digest}`, { mode: 0o600 });
  } catch {
    // So does one whose disk is full.
  }
  return digest;
}

/**
 * The hex digest of a file of any size. An unchanged file is read once in a process, however many ask at once. With
 * `config`, a large one's digest is noted in the cache, so that later processes need not read it either.
 */
export async function hashFile(file: string, algorithm = "sha256", config?: Config): Promise<string> {
  const now = Date.now();
  const { dev, ino, size, mtimeNs, ctimeNs, ctimeMs } = fs.statSync(file, { bigint: true });
  const [key, identity] = [`${algorithm}:${file}`, `${dev}:${ino}:${size}:${mtimeNs}:${ctimeNs}`];
  const known = remembered.get(key);
  if (known?.identity === identity) return known.digest;
  const read = (): Promise<string> => digestOf(file, Number(size), algorithm);
  // The files of /proc have no size, and change under the same timestamps.
  if (size === 0n || now - Number(ctimeMs) <= SETTLED_MS) return read();
  const digest = config && size >= NOTED_BYTES ? noted(config, key, identity, read) : read();
  if (remembered.size >= REMEMBERED_FILES) remembered.clear();
  remembered.set(key, { identity, digest });
  digest.catch(() => remembered.delete(key));
  return digest;
}
