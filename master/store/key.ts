// `store.key`, and how it reaches a new master of a cluster without ever lying readable in the database.
import { generateKeyPairSync, privateDecrypt, publicEncrypt, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { KEY_BYTES, sealer } from "./seal.ts";
import type { Store } from "./store.ts";

const ASK_MS = 20_000;
const LOOK_MS = 100;

export const keyFileIn = (folder: string): string => path.join(folder, "store.key");

const readKey = (file: string): Buffer => Buffer.from(readIfThere(file)?.toString() ?? "", "base64");

function writeKey(file: string, key: Buffer): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, `${key.toString("base64")}\n`, { mode: 0o600, sync: true });
}

/** Without a `canary`, which is something that the store has sealed, a key is made if there is none. */
export function loadSealer(file: string, canary?: Uint8Array): ReturnType<typeof sealer> {
  if (!canary && !fs.existsSync(file)) writeKey(file, randomBytes(KEY_BYTES));
  const key = readKey(file);
  try {
    const made = sealer(key);
    made.unseal(canary ?? made.seal(null));
    return made;
  } catch {
    throw new UserError(
      "This key is missing, or is not the one that the store is sealed with. Restore it. " +
        "To join a cluster, move it away: a running master then hands over the right one.",
      { file },
    );
  }
}

/** Asks the masters that are running. */
export async function fetchKey(
  { read, write }: Pick<Store, "read" | "write">,
  file: string,
  name: string,
): Promise<void> {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 3072 });
  const public_key = publicKey.export({ type: "spki", format: "pem" }).toString();
  await write((db) => db.insertInto("cluster_newcomers").values({ public_key, name }).execute());
  try {
    for (const until = performance.now() + ASK_MS; performance.now() < until; await sleep(LOOK_MS)) {
      const row = await read((db) =>
        db.selectFrom("cluster_newcomers").select("answer").where("public_key", "=", public_key).executeTakeFirst(),
      );
      if (row?.answer) return writeKey(file, privateDecrypt(privateKey, row.answer));
    }
  } finally {
    await write((db) => db.deleteFrom("cluster_newcomers").where("public_key", "=", public_key).execute());
  }
  throw new UserError(
    "This master lacks the store's key, and no other handed it over. Start one that has it, or copy the file from there.",
    { file },
  );
}

/** Answers those who ask, and gives their names. */
export function handOutKey(store: Store, file: string): Promise<string[]> {
  return store.write(async (db) => {
    const asking = await db.selectFrom("cluster_newcomers").selectAll().where("answer", "is", null).execute();
    for (const { public_key } of asking) {
      const answer = publicEncrypt(public_key, readKey(file));
      await db.updateTable("cluster_newcomers").set({ answer }).where("public_key", "=", public_key).execute();
    }
    return asking.map(({ name }) => name);
  });
}
