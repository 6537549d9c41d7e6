// How each end of a link knows the other.
import { createHash, type X509Certificate } from "node:crypto";
import type { TLSSocket } from "node:tls";

/** SHA-256 in Salt's spelling, `ab:cd:...`. A minion's is that of its raw public key. */
export const fingerprint = (key: Uint8Array): string =>
  createHash("sha256")
    .update(key)
    .digest("hex")
    .replace(/..(?!$)/g, "$&:");

/** A master's is that of its public key, so that a new certificate for the same key keeps it. */
export const masterFingerprint = (certificate: X509Certificate): string =>
  fingerprint(certificate.publicKey.export({ type: "spki", format: "der" }));

/** The keys that a master had before this one, newest first, as far as each has signed the next. */
export function earlierFingerprints(certificate: X509Certificate): string[] {
  const issuer = certificate.issuerCertificate;
  if (!issuer || !certificate.verify(issuer.publicKey)) return [];
  return [masterFingerprint(issuer), ...earlierFingerprints(issuer)];
}

/** What a minion signs. Only the two ends of this TLS session can derive it, so a proof is good nowhere else. */
export function proofText(socket: TLSSocket, id: string): Buffer {
  const material = socket.exportKeyingMaterial(32, "EXPORTER-saltern-minion-proof", Buffer.alloc(0));
  return Buffer.concat([Buffer.from("saltern minion proof\0"), material, Buffer.from(id)]);
}
