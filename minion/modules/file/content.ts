// What a file is to hold. A source is compared by its hash, and fetched only when it differs.

import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import type { Config } from "../../../shared/config/config.ts";
import { UserError } from "../../../shared/errors.ts";
import { hashFile } from "../../../shared/files/hash.ts";
import { unifiedDiff } from "../../../shared/values/diff.ts";

export interface Digest {
  readonly algorithm: string;
  readonly hex: string;
}

export interface Source {
  /** For messages: it holds no password. */
  readonly name: string;
  readonly digest: Digest;
  /** Its own mode, where it has one. */
  readonly mode?: number;
  /** Where it is known without fetching. */
  readonly size?: number;
  /** A path on this machine that holds it, checked against `digest`. */
  fetch(): Promise<string>;
}

export type Content = Buffer | Source;

/** A larger file is replaced with no diff, so that it is never held in memory. */
const LARGEST_DIFF_BYTES = 2 * 1024 * 1024;

export async function holds(file: string, size: number, content: Content, config: Config): Promise<boolean> {
  if (content instanceof Uint8Array) return size === content.length && fs.readFileSync(file).equals(content);
  // The files of /proc and /sys misstate their size, and are never large.
  if (size > LARGEST_DIFF_BYTES && size !== (content.size ?? size)) return false;
  return (await hashFile(file, content.digest.algorithm, config)) === content.digest.hex;
}

const isText = (bytes: Buffer): boolean => isUtf8(bytes) && !bytes.includes(0);

export function describeDifference(before: Buffer, after: Buffer, names?: readonly [string, string]): string {
  const [wasText, staysText] = [isText(before), isText(after)];
  if (wasText && staysText) return unifiedDiff(before.toString(), after.toString(), names);
  if (wasText === staysText) return "Replace binary file";
  return wasText ? "Replace text file with binary file" : "Replace binary file with text file";
}

export async function differenceFrom(file: string, content: Content): Promise<string> {
  const size =
    content instanceof Uint8Array ? content.length : (content.size ?? fs.statSync(await content.fetch()).size);
  const sizes = [fs.statSync(file).size, size];
  if (Math.max(...sizes) > LARGEST_DIFF_BYTES) return `Replace large file (${sizes.join(" to ")} bytes)`;
  const wanted = content instanceof Uint8Array ? content : fs.readFileSync(await content.fetch());
  return describeDifference(fs.readFileSync(file), wanted);
}

/** Text in one of Python's encodings. `errors` is `strict`, `ignore` or `replace`. */
export function encode(text: string, encoding = "utf-8", errors = "strict"): Buffer {
  const name = encoding.toLowerCase().replace(/[-_]/g, "");
  if (name === "utf8" || name === "utf8sig") return Buffer.from(name === "utf8" ? text : `\uFEFF${text}`);
  if (name === "utf16" || name === "utf16le") return Buffer.from(name === "utf16" ? `\uFEFF${text}` : text, "utf16le");
  if (name === "utf16be") return Buffer.from(text, "utf16le").swap16();
  const characters = singleByteCharacters(name, encoding);
  const bytes = [...text].flatMap((character) => {
    const byte = characters.indexOf(character);
    if (byte >= 0) return byte;
    if (errors === "strict") throw new UserError(`'${character}' cannot be written in ${encoding}.`);
    return errors === "ignore" ? [] : 0x3f;
  });
  return Buffer.from(bytes);
}

/** The character of each byte. */
function singleByteCharacters(name: string, encoding: string): string {
  const all = Buffer.from(Array.from({ length: name === "ascii" ? 128 : 256 }, (_, byte) => byte));
  if (["ascii", "latin1", "iso88591"].includes(name)) return all.toString("latin1");
  if (/^(cp125\d|windows125\d|iso8859\d+|koi8[ru])$/.test(name)) {
    return new TextDecoder(encoding.replace("_", "-")).decode(all, { stream: true });
  }
  throw new UserError(`The encoding '${encoding}' is not supported. Use UTF-8, UTF-16, or a one-byte encoding.`);
}

/** Up to `size` bytes of a file, from `offset` on. */
export function readPart(file: string, size: number, offset = 0): Buffer {
  const [descriptor, bytes] = [fs.openSync(file, "r"), Buffer.alloc(size)];
  try {
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, size, offset));
  } finally {
    fs.closeSync(descriptor);
  }
}
