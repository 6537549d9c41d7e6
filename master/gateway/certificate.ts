// The master's TLS key and the certificate that it signs for itself.
import { createPrivateKey, X509Certificate } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { masterFingerprint } from "../../shared/protocol/identity.ts";

export interface MasterIdentity {
  /** The private key and the certificate. */
  readonly pem: string;
  readonly fingerprint: string;
}

export async function loadIdentity(folder: string): Promise<MasterIdentity> {
  const file = path.join(folder, "master.pem");
  let pem = readIfThere(file)?.toString();
  if (pem === undefined) {
    pem = await (await import("./self-signed.ts")).makeSelfSigned();
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    replaceFile(file, pem, { mode: 0o600, sync: true });
  }
  try {
    const certificate = new X509Certificate(pem);
    if (certificate.checkPrivateKey(createPrivateKey(pem))) return { pem, fingerprint: masterFingerprint(certificate) };
  } catch {
    // Reported below, as a key that does not match is.
  }
  throw new UserError("It must hold a private key and its certificate. Restore it: minions refuse any other.", {
    file,
  });
}
