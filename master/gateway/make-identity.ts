import "reflect-metadata";
import { createPrivateKey, KeyObject, randomBytes, webcrypto } from "node:crypto";
import { X509Certificate, X509CertificateGenerator } from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

const CERTIFICATES = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function signingKeyIn(pem: string): Promise<webcrypto.CryptoKey> {
  const bytes = createPrivateKey(pem).export({ type: "pkcs8", format: "der" });
  return webcrypto.subtle.importKey("pkcs8", bytes, ALGORITHM, false, ["sign"]);
}

/**
 * A new key and its certificate, as PEM. Minions pin the key, so the certificate need never expire. Given the PEM that
 * it replaces, that key signs the new one, and the older certificates follow it.
 */
export async function makeIdentity(earlier?: string): Promise<string> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const older = earlier?.match(CERTIFICATES) ?? [];
  const subject = `CN=Saltern master ${randomBytes(4).toString("hex")}`;
  const certificate = await X509CertificateGenerator.create({
    subject,
    issuer: older[0] ? new X509Certificate(older[0]).subject : subject,
    notBefore: new Date("2000-01-01T00:00:00Z"),
    notAfter: new Date("9999-12-31T23:59:59Z"),
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: earlier ? await signingKeyIn(earlier) : keys.privateKey,
  });
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return `${key}${[certificate.toString("pem"), ...older].join("\n")}\n`;
}
