import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import { X509CertificateGenerator } from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** A new key and its certificate, as PEM. Minions pin the key, so the certificate need never expire. */
export async function makeSelfSigned(): Promise<string> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=Saltern master",
    notBefore: new Date("2000-01-01T00:00:00Z"),
    notAfter: new Date("9999-12-31T23:59:59Z"),
    signingAlgorithm: ALGORITHM,
    keys,
  });
  return `${KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" })}${certificate.toString("pem")}\n`;
}
