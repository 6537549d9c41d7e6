// What the hashing filters and `hashutil` share.
import { createHmac, timingSafeEqual } from "node:crypto";
import { UserError } from "../errors.ts";

export const hmacOf = (message: Uint8Array, key: Uint8Array, algorithm = "sha256"): Buffer =>
  createHmac(algorithm, key).update(message).digest();

/** Compares a signature in a time that does not tell how much of it was right. */
export const isSignature = (right: string, given: Uint8Array): boolean =>
  right.length === given.length && timingSafeEqual(Buffer.from(right), given);

export function fromBase64(encoded: Buffer): Buffer {
  const letters = encoded.toString().replace(/[^A-Za-z\d+/=]/g, "");
  if (letters.length % 4) throw new UserError("The text is not Base64, or is cut short.");
  return Buffer.from(letters, "base64");
}
