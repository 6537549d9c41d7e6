import { createHash } from "node:crypto";
import fs from "node:fs";
import { UserError } from "../errors.ts";

const CHUNK_BYTES = 1 << 20;
const REMEMBERED_FILES = 50_000;

/** Timestamps can be this coarse. A file that changed more recently could change again and keep them. */
const SETTLED_MS = 2500;

const remembered = new Map<string, { identity: string; digest: string }>();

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

/** The hex digest of a file of any size. An unchanged file is read once in a process. */
export async function hashFile(file: string, algorithm = "sha256"): Promise<string> {
  const now = Date.now();
  const { dev, ino, size, mtimeNs, ctimeNs, ctimeMs } = fs.statSync(file, { bigint: true });
  const [key, identity] = [`${algorithm}:${file}`, `${dev}:${ino}:${size}:${mtimeNs}:${ctimeNs}`];
  const known = remembered.get(key);
  if (known?.identity === identity) return known.digest;
  const digest = await digestOf(file, Number(size), algorithm);
  // The files of /proc have no size, and change under the same timestamps.
  if (size > 0n && now - Number(ctimeMs) > SETTLED_MS) {
    if (remembered.size >= REMEMBERED_FILES) remembered.clear();
    remembered.set(key, { identity, digest });
  }
  return digest;
}
