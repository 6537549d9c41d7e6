// `source_hash`: a hash, or a file of them.
import path from "node:path";
import type { Digest } from "./content.ts";

const BY_LENGTH: Readonly<Record<number, string>> = {
  32: "md5",
  40: "sha1",
  56: "sha224",
  64: "sha256",
  96: "sha384",
  128: "sha512",
};

function digestOf(hex = ""): Digest | undefined {
  const algorithm = BY_LENGTH[hex.length];
  return algorithm === undefined ? undefined : { algorithm, hex: hex.toLowerCase() };
}

/** Reads `HEX` or `TYPE=HEX`. */
export function parseDigest(text: string): Digest | undefined {
  const [, type, hex] = /^(?:(\w+)=)?([\da-f]+)$/i.exec(text.trim()) ?? [];
  const digest = digestOf(hex);
  return type === undefined || type.toLowerCase() === digest?.algorithm ? digest : undefined;
}

/** The hash on the line that names the first of `names` that any line does; else that of a file with only one. */
export function findDigest(list: string, names: readonly string[]): Digest | undefined {
  const lines = list.split("\n").flatMap((line) => {
    const words = line.split(/[\s()=]+/).map((word) => word.replace(/^\*/, ""));
    const digest = words.map((word) => /^[\da-f]+$/i.test(word) && digestOf(word)).find(Boolean);
    return digest ? { digest, words } : [];
  });
  for (const name of names) {
    const line =
      lines.find(({ words }) => words.includes(name)) ??
      lines.find(({ words }) => words.some((word) => path.basename(word) === name));
    if (line) return line.digest;
  }
  return lines.length === 1 ? lines[0]?.digest : undefined;
}
