// Encryption at rest. The key lives with the master's other keys, so a copy of the data folder gives nothing away.
import { createCipheriv, createDecipheriv, createSecretKey, randomBytes } from "node:crypto";
import { decode, encode } from "../../shared/protocol/codec.ts";
import type { Store } from "./store.ts";

export const KEY_BYTES = 32;
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

let nonces = Buffer.alloc(0);

/** Drawn many at a time: one draw costs as much as sealing a small blob. */
function nextNonce(): Buffer {
  if (nonces.length === 0) nonces = randomBytes(NONCE_BYTES * 256);
  const nonce = nonces.subarray(0, NONCE_BYTES);
  nonces = nonces.subarray(NONCE_BYTES);
  return nonce;
}

/** A sealed blob is a nonce, the AES-256-GCM ciphertext, and its tag. */
export function sealer(bytes: Uint8Array): Pick<Store, "seal" | "unseal"> {
  const key = createSecretKey(bytes);
  return {
    seal(data) {
      const nonce = nextNonce();
      const cipher = createCipheriv("aes-256-gcm", key, nonce);
      return Buffer.concat([nonce, cipher.update(encode(data)), cipher.final(), cipher.getAuthTag()]);
    },
    unseal<T>(sealed: Uint8Array): T {
      const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, NONCE_BYTES));
      const plain = decipher.setAuthTag(sealed.subarray(-TAG_BYTES)).update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
      decipher.final();
      return decode(plain) as T;
    },
  };
}
