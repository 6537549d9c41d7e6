// The master's TLS key. Its first certificate is signed by itself, and each later one by the key before it.
import { createPrivateKey, X509Certificate } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { masterFingerprint } from "../../shared/protocol/identity.ts";

export const identityFileIn = (folder: string): string => path.join(folder, "master.pem");

/** Undefined unless it is a private key with its certificate. */
export function fingerprintOf(pem: string): string | undefined {
  try {
    const certificate = new X509Certificate(pem);
    return certificate.checkPrivateKey(createPrivateKey(pem)) ? masterFingerprint(certificate) : undefined;
  } catch {
    return undefined;
  }
}

function fingerprintIn(pem: string, file: string): string {
  const fingerprint = fingerprintOf(pem);
  if (fingerprint) return fingerprint;
  throw new UserError("It must hold a private key and its certificate. Restore it: minions refuse any other.", {
    file,
  });
}

const make = async (earlier?: string): Promise<string> => (await import("./make-identity.ts")).makeIdentity(earlier);

function keep(file: string, pem: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, pem, { mode: 0o600, sync: true });
}

/** Where several masters keep the key that they share. */
export interface Keeping {
  /** Gives the key that counts: `own`, if there is none yet or it is `replaced`. */
  agree(own: string, replaced?: string): Promise<string>;
  onChange(take: (pem: string) => void): void;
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
    private readonly keeping?: Keeping,
  ) {
    this.fingerprint = fingerprintIn(pem, file);
    keeping?.onChange((next) => this.#take(next));
  }

  /** `watcher` gets the fingerprint that was replaced. */
  onRotate(watcher: (earlier: string) => void): void {
    this.#watchers.push(watcher);
  }

  /** Replaces the key, and gives the new fingerprint. The old private key is gone afterwards. */
  rotate(): Promise<string> {
    const work = async (): Promise<string> => {
      const replaced = this.pem;
      const made = await make(replaced);
      this.#take((await this.keeping?.agree(made, replaced)) ?? made);
      return this.fingerprint;
    };
    const done = this.#turn.then(work, work);
    this.#turn = done;
    return done;
  }

  #take(pem: string): void {
    if (pem === this.pem) return;
    const earlier = this.fingerprint;
    keep(this.file, pem);
    [this.pem, this.fingerprint] = [pem, fingerprintIn(pem, this.file)];
    for (const watcher of this.#watchers) watcher(earlier);
  }
}

export async function loadIdentity(folder: string, keeping?: Keeping): Promise<MasterIdentity> {
  const file = identityFileIn(folder);
  const found = readIfThere(file)?.toString();
  const own = found ?? (await make());
  const fingerprint = fingerprintIn(own, file);
  const pem = (await keeping?.agree(own)) ?? own;
  // A key that the cluster has not rotated away from may still be pinned by this master's earlier minions.
  const isAncestor = (): boolean => pem.includes(new X509Certificate(own).toString().trim());
  if (found && fingerprintIn(pem, file) !== fingerprint && !isAncestor()) keep(`${file}.replaced`, found);
  if (pem !== found) keep(file, pem);
  return new MasterIdentity(file, pem, keeping);
}
