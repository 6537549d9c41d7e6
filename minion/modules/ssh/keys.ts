// Public keys: their types, their fingerprints, and their lines in authorized_keys.
import { createHash } from "node:crypto";
import { kind, oneOf, optional } from "../../../shared/functions/args.ts";
import { str } from "../../../shared/values/repr.ts";

export interface AuthorizedKey {
  readonly options: readonly string[];
  readonly enc: string;
  readonly key: string;
  readonly comment: string;
}

const TYPE = String.raw`(?:sk-)?(?:ssh|ecdsa|rsa)-[\w@.-]+`;
const QUOTED = String.raw`"(?:\\.|[^"\\])*"`;
const LINE = new RegExp(String.raw`^(?:((?:${QUOTED}|[^\s"])+)\s+)??(${TYPE})\s+(\S+)(?:\s+(.*))?$`);
const OPTION = new RegExp(`(?:${QUOTED}|[^,"])+`, "g");

const SHORT_NAMES = {
  "ssh-rsa": "r rsa",
  "ssh-dss": "d dsa dss",
  "ecdsa-sha2-nistp256": "e ecdsa",
  "ssh-ed25519": "ed25519",
};

export const keyType = kind("a type of key, such as ssh-ed25519, ecdsa or rsa", (value) => {
  if (new RegExp(`^${TYPE}$`).test(str(value))) return str(value);
  return Object.entries(SHORT_NAMES).find(([, names]) => names.split(" ").includes(str(value)))?.[0];
});

export const fingerprint_hash_type = optional(
  oneOf(["md5", "sha1", "sha224", "sha256", "sha384", "sha512"], "The hash that fingerprints are made with."),
  "sha256",
);

export const isKey = (key: string): boolean => key.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(key);

const digestOf = (key: string, hash: string): Buffer => createHash(hash).update(Buffer.from(key, "base64")).digest();

/** In Salt's form: pairs of hex digits between colons. */
export const fingerprintOf = (key: string, hash: string): string =>
  digestOf(key, hash)
    .toString("hex")
    .replace(/..(?!$)/g, "$&:");

/** Also takes the forms that OpenSSH prints: `SHA256:...` and `MD5:...`. */
export function hasFingerprint(key: string, wanted: string, hash: string): boolean {
  if (wanted.startsWith("SHA256:")) return digestOf(key, "sha256").equals(Buffer.from(wanted.slice(7), "base64"));
  if (wanted.startsWith("MD5:")) return hasFingerprint(key, wanted.slice(4), "md5");
  return fingerprintOf(key, hash) === wanted.toLowerCase();
}

export function parseKeyLine(line: string): AuthorizedKey | undefined {
  const [, options = "", enc, key, comment = ""] = LINE.exec(line.trim()) ?? [];
  if (!enc || !key || line.trimStart().startsWith("#")) return undefined;
  return { options: options.match(OPTION) ?? [], enc, key, comment };
}

export const keyLine = ({ options, enc, key, comment }: AuthorizedKey): string =>
  [options.join(","), enc, key, comment.trim()].filter(Boolean).join(" ");
