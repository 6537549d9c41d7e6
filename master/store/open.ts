import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { messageOf, UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { MIGRATIONS } from "./migrations.ts";
import { CommitQueue, type Engine } from "./queue.ts";
import { createVersion, type VersionTables } from "./schema/version.ts";
import { KEY_BYTES, sealer } from "./seal.ts";
import { openSqlite } from "./sqlite.ts";
import type { Database, Store } from "./store.ts";

type Stamp = VersionTables["store_version"];

async function readStamp({ db, name }: Engine): Promise<Stamp | undefined> {
  const tables = await db.introspection.getTables().catch((error) => {
    throw new UserError(`The store ${name} cannot be read (${messageOf(error)}). Restore it from a backup.`);
  });
  if (!tables.some((table) => table.name === "store_version")) return undefined;
  const stamp = await db.selectFrom("store_version").selectAll().executeTakeFirstOrThrow();
  if (stamp.version <= MIGRATIONS.length) return stamp;
  throw new UserError(
    `The store ${name} was written by a newer release (format ${stamp.version}; this one reads up to ` +
      `${MIGRATIONS.length}). It was left as it is. Upgrade this master.`,
  );
}

function loadSealer(file: string, stamp: Stamp | undefined): ReturnType<typeof sealer> {
  if (!stamp && !fs.existsSync(file)) {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, `${randomBytes(KEY_BYTES).toString("base64")}\n`, { mode: 0o600, sync: true });
  }
  const text = readIfThere(file)?.toString() ?? "";
  try {
    const made = sealer(Buffer.from(text, "base64"));
    made.unseal(stamp?.canary ?? made.seal(null));
    return made;
  } catch {
    throw new UserError("This key is missing, or is not the one that the store is sealed with. Restore it.", { file });
  }
}

export async function openStore(folders: { readonly data: string; readonly keys: string }): Promise<Store> {
  const engine = openSqlite(folders.data);
  const queue = new CommitQueue(engine);
  try {
    const stamp = await readStamp(engine);
    const store: Store = {
      ...loadSealer(path.join(folders.keys, "store.key"), stamp),
      read: (work) => queue.add("read", work),
      write: (work, { sync = true } = {}) => queue.add(sync ? "synced write" : "write", work),
      unhurried: (ask) => queue.unhurried(ask),
      hurry: () => queue.hurry(),
      close: () => queue.close(),
    };
    const migrate = async (db: Database): Promise<void> => {
      const changes = [...(stamp ? [] : [createVersion]), ...MIGRATIONS.slice(stamp?.version).flat()];
      for (const change of changes) await change(db, engine.types);
      await db.deleteFrom("store_version").execute();
      await db
        .insertInto("store_version")
        .values({ version: MIGRATIONS.length, canary: store.seal(null) })
        .execute();
    };
    if (stamp?.version !== MIGRATIONS.length) await store.write(migrate);
    return store;
  } catch (error) {
    await queue.close();
    throw error;
  }
}
