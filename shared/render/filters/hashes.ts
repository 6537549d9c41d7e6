// Digests, encodings and chance.
import { createHash, randomBytes, randomInt } from "node:crypto";
import { codeOf, UserError } from "../../errors.ts";
import { hashFile, newHash } from "../../files/hash.ts";
import { anyValue, integer, optional, secret, text } from "../../functions/args.ts";
import { defineFilter, type Filter } from "../../jinja/filter.ts";
import { fromBase64, hmacOf, isSignature } from "../../values/digests.ts";
import { sampleOf } from "../../values/random.ts";
import { textOrBytes } from "../renderers/decrypting.ts";
import { bytes, iterable } from "./kinds.ts";

/** Salt's namespace for version 5 UUIDs. */
const NAMESPACE = Buffer.from("91633ebf1c865e33935a28061f4b480e", "hex");

const value = secret(bytes());

const digest = (algorithm: string): Filter =>
  defineFilter({ value }, (args) => createHash(algorithm).update(args.value).digest("hex"));

export const [md5, sha1, sha256, sha512] = [digest("md5"), digest("sha1"), digest("sha256"), digest("sha512")];

export const file_hashsum = defineFilter({ value: text(), form: optional(text(), "sha256") }, (args) =>
  hashFile(args.value, args.form).catch((error: unknown) => {
    throw codeOf(error) ? new UserError(`file_hashsum cannot read ${args.value} (${codeOf(error)}).`) : error;
  }),
);

export const base64_encode = defineFilter({ value }, (args) => args.value.toString("base64"));

export const base64_decode = defineFilter({ value }, (args) => textOrBytes(fromBase64(args.value)));

export const hmac_compute = defineFilter({ value, shared_secret: value }, (args) =>
  hmacOf(args.value, args.shared_secret).toString("hex"),
);

export const hmac = defineFilter({ value, shared_secret: value, challenge_hmac: value }, (args) =>
  isSignature(hmacOf(args.value, args.shared_secret).toString("base64"), args.challenge_hmac),
);

export const uuid = defineFilter({ value }, (args) => {
  const hash = createHash("sha1").update(NAMESPACE).update(args.value).digest().subarray(0, 16);
  hash.writeUInt8((hash.readUInt8(6) & 0x0f) | 0x50, 6);
  hash.writeUInt8((hash.readUInt8(8) & 0x3f) | 0x80, 8);
  return hash.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
});

export const random_hash = defineFilter(
  { size: integer(), hash_type: optional(text(), "md5") },
  ({ size, hash_type }) =>
    newHash(hash_type)
      .update(String(randomInt(Math.min(size + 1, 2 ** 48 - 1))))
      .digest("hex"),
);
export const rand_str = random_hash;

export const random_str = defineFilter({ size: integer() }, ({ size }) =>
  randomBytes(size).toString("base64").slice(0, size),
);

export const gen_mac = defineFilter(
  { prefix: text() },
  ({ prefix }) => prefix + randomBytes(3).toString("hex").toUpperCase().replace(/../g, ":$&"),
);

const seed = optional(anyValue(), null);

export const random_shuffle = defineFilter({ value: iterable(), seed }, (args) =>
  sampleOf(args.value, args.value.length, args.seed),
);

export const random_sample = defineFilter({ value: iterable(), size: integer(), seed }, ({ value, size, seed }) =>
  sampleOf(value, size, seed),
);
