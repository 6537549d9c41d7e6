// Minions' Ed25519 keys as text: PEM, as OpenSSL writes it, or the raw bytes in base64.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";

export function generateKeyPair(): { privateKey: string; publicKey: string } {
  return generateKeyPairSync("ed25519", {
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" },
  });
}

function decode(text: string, label: string, length: number, parse: (pem: string) => KeyObject): Buffer | undefined {
  if (!text.includes(`-----BEGIN ${label}-----`)) {
    const bytes = Buffer.from(text, "base64");
    return bytes.length === length && bytes.toString("base64") === text.trim() ? bytes : undefined;
  }
  try {
    const { crv, d = "", x = "" } = parse(text.trim()).export({ format: "jwk" });
    return crv === "Ed25519" ? Buffer.concat([d, x].map((part) => Buffer.from(part, "base64url"))) : undefined;
  } catch {
    return undefined;
  }
}

/** Its 32 bytes. Undefined if the text is no such key. */
export const readPublicKey = (text: string): Buffer | undefined => decode(text, "PUBLIC KEY", 32, createPublicKey);

/** Its seed, followed by its public key. Undefined if the text is no such key. */
export const readPrivateKey = (text: string): Buffer | undefined => decode(text, "PRIVATE KEY", 64, createPrivateKey);
