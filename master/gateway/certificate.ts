// The master's TLS key. Its first certificate is signed by itself, and each later one by the key before it.
import { createPrivateKey, X509Certificate } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { masterFingerprint } from "../../shared/protocol/identity.ts";

function fingerprintIn(pem: string, file: string): string {
  try {
    const certificate = new X509Certificate(pem);
    if (certificate.checkPrivateKey(createPrivateKey(pem))) return masterFingerprint(certificate);
  } catch {
    // Reported below, as a key that does not match is.
  }
  throw new UserError("It must hold a private key and its certificate. Restore it: minions refuse any other.", {
    file,
  });
}

async function writeNew(file: string, earlier?: string): Promise<string> {
  const pem = await (await import("./make-identity.ts")).makeIdentity(earlier);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, pem, { mode: 0o600, sync: true });
  return pem;
}

export class MasterIdentity {
  /** What minions pin. */
  fingerprint: string;
  readonly #watchers: ((earlier: string) => void)[] = [];
  #turn: Promise<unknown> = Promise.resolve();

  /** `pem` is the private key and the certificates, newest first. */
  constructor(
    private readonly file: string,
    public pem: string,
  ) {
    this.fingerprint = fingerprintIn(pem, file);
  }

  /** `watcher` gets the fingerprint that was replaced. */
  onRotate(watcher: (earlier: string) => void): void {
    this.#watchers.push(watcher);
  }

  /** Replaces the key, and gives the new fingerprint. The old private key is gone afterwards. */
  rotate(): Promise<string> {
    const work = async (): Promise<string> => {
      const earlier = this.fingerprint;
      this.pem = await writeNew(this.file, this.pem);
      this.fingerprint = fingerprintIn(this.pem, this.file);
      for (const watcher of this.#watchers) watcher(earlier);
      return this.fingerprint;
    };
    const done = this.#turn.then(work, work);
    this.#turn = done;
    return done;
  }
}

export async function loadIdentity(folder: string): Promise<MasterIdentity> {
  const file = path.join(folder, "master.pem");
  return new MasterIdentity(file, readIfThere(file)?.toString() ?? (await writeNew(file)));
}
