// Files are replaced whole or not at all.
import fs from "node:fs";
import path from "node:path";
import { codeOf } from "../errors.ts";

export interface ReplaceOptions {
  /** Each of these three is kept from the old file unless given. A new file's mode follows the umask. */
  readonly mode?: number;
  readonly uid?: number;
  readonly gid?: number;
  /** Wait until the content and its name are on the disk. */
  readonly sync?: boolean;
  readonly makeFolders?: boolean;
}

export function syncPath(file: string): void {
  const descriptor = fs.openSync(file, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function copyInto(descriptor: number, source: string): void {
  const input = fs.openSync(source, "r");
  try {
    const buffer = Buffer.allocUnsafe(Math.min(fs.fstatSync(input).size + 4096, 1 << 20));
    for (let size = fs.readSync(input, buffer); size > 0; size = fs.readSync(input, buffer)) {
      fs.writeFileSync(descriptor, buffer.subarray(0, size));
    }
  } finally {
    fs.closeSync(input);
  }
}

/** Replaces a file with a text, bytes, or another file's content. A symbolic link to it stays a link. */
export function replaceFile(
  file: string,
  content: string | Uint8Array | { readonly copyOf: string },
  options: ReplaceOptions = {},
): void {
  const old = fs.statSync(file, { throwIfNoEntry: false });
  const target = old ? fs.realpathSync.native(file) : file;
  const folder = path.dirname(target);
  if (options.makeFolders && !old) fs.mkdirSync(folder, { recursive: true });
  const mode = options.mode ?? (old && old.mode & 0o7777);
  const draft = path.join(folder, `.saltern-${process.pid}-${Math.random().toString(36).slice(2)}`);
  const descriptor = fs.openSync(draft, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    if (typeof content === "object" && "copyOf" in content) copyInto(descriptor, content.copyOf);
    else fs.writeFileSync(descriptor, content);
    const [uid, gid] = [options.uid ?? old?.uid ?? -1, options.gid ?? old?.gid ?? -1];
    if (uid !== -1 || gid !== -1) fs.fchownSync(descriptor, uid, gid);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    if (options.sync) fs.fsyncSync(descriptor);
    moveOver(draft, target);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
  if (options.sync) syncPath(folder);
}

function moveOver(draft: string, target: string): void {
  try {
    fs.renameSync(draft, target);
  } catch (error) {
    // A file that is a mount point, as /etc/hosts is in a container, can only be written in place.
    if (codeOf(error) !== "EBUSY") throw error;
    fs.copyFileSync(draft, target);
    fs.rmSync(draft);
  }
}

/** A file's bytes, or undefined if there is none. */
export function readIfThere(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Up to `length` bytes of a file, from `offset`. */
export function readPart(file: string, offset: number, length: number): Buffer {
  const [descriptor, bytes] = [fs.openSync(file, "r"), Buffer.allocUnsafe(length)];
  try {
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, offset));
  } finally {
    fs.closeSync(descriptor);
  }
}
