// The master's two secrets, without which a store is of no use: `store.key` opens it, and minions pin `master.pem`.
import fs from "node:fs";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { fingerprintOf, identityFileIn } from "../gateway/certificate.ts";
import { keyFileIn } from "../store/key.ts";
import { sealer } from "../store/seal.ts";
import type { Store } from "../store/store.ts";
import type { Snapshot } from "./snapshot.ts";

/** The texts of the two files. */
export interface MasterKeys {
  readonly store?: string;
  readonly identity?: string;
}

export const sealerOf = ({ store = "" }: MasterKeys): Pick<Store, "seal" | "unseal"> =>
  sealer(Buffer.from(store, "base64"));

function opens(keys: MasterKeys, { canary }: Snapshot): boolean {
  try {
    sealerOf(keys).unseal(canary);
    return true;
  } catch {
    return false;
  }
}

/** A cluster's own identity comes before the file's, which misses a rotation made while this master was down. */
export async function readKeys(folder: string, snapshot?: Snapshot): Promise<MasterKeys> {
  const [store, identity] = [keyFileIn(folder), identityFileIn(folder)].map((file) => readIfThere(file)?.toString());
  const keys = { store, identity };
  if (!snapshot || snapshot.version < 2 || !opens(keys, snapshot)) return keys;
  const shared = await snapshot.db.selectFrom("cluster_identity").select("pem").executeTakeFirst();
  return shared ? { store, identity: sealerOf(keys).unseal<string>(shared.pem) } : keys;
}

/** Minions refuse a key that the master has since replaced, so one that was rotated from the backup's stays. */
export function keysAfterRestore(restored: MasterKeys, present: MasterKeys): MasterKeys {
  const [newest = ""] = /-----BEGIN CERTIFICATE-----[^-]+/.exec(restored.identity ?? "") ?? [];
  const isRotated = present.identity?.includes(newest) && fingerprintOf(present.identity);
  return isRotated ? { ...restored, identity: present.identity } : restored;
}

export function writeKeys(folder: string, { store, identity }: MasterKeys): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (store) replaceFile(keyFileIn(folder), store, { mode: 0o600, sync: true });
  if (identity) replaceFile(identityFileIn(folder), identity, { mode: 0o600, sync: true });
}
