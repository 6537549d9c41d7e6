import { generateKeyPairSync, sign } from "node:crypto";
import type { Identity } from "../../shared/protocol/dial.ts";

export function newIdentity(id: string): Identity {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const raw = publicKey.export({ type: "spki", format: "der" }).subarray(-32);
  return { id, publicKey: raw, sign: (text) => sign(null, text, privateKey) };
}
