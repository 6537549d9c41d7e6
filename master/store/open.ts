import fs from "node:fs";
import os from "node:os";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Engine } from "./engine.ts";
import { isOutOfRoom } from "./full-disk.ts";
import { fetchKey, keyFileIn, loadSealer } from "./key.ts";
import { MIGRATIONS } from "./migrations.ts";
import { describeUrl } from "./postgres/url.ts";
import { CommitQueue } from "./queue.ts";
import { createVersion, type VersionTables } from "./schema/version.ts";
import { lockFolder, openSqlite, storeFileIn } from "./sqlite.ts";
import type { Store } from "./store.ts";

export interface StorePlace {
  readonly data: string;
  readonly keys: string;
  /** Without it the store is a file in `data`. */
  readonly postgres?: URL;
}

type Stamp = VersionTables["store_version"];

export class UnreadableStoreError extends UserError {}

export const storeNameOf = ({ data, postgres }: StorePlace): string =>
  postgres ? describeUrl(postgres) : storeFileIn(data);

export async function readStamp({ db, name }: Pick<Engine, "db" | "name">): Promise<Stamp | undefined> {
  const tables = await db.introspection.getTables().catch((error) => {
    if (isOutOfRoom(error)) throw error;
    throw new UnreadableStoreError(`The store ${name} cannot be read (${messageOf(error)}). Restore it from a backup.`);
  });
  if (!tables.some((table) => table.name === "store_version")) return undefined;
  const stamp = await db.selectFrom("store_version").selectAll().executeTakeFirstOrThrow();
  if (stamp.version <= MIGRATIONS.length) return stamp;
  throw new UserError(
    `The store ${name} was written by a newer release (format ${stamp.version}; this one reads up to ` +
      `${MIGRATIONS.length}). It was left as it is. Upgrade this master.`,
  );
}

/** Applies the migrations that a store of this format has not had. */
export async function upgrade({ db, types }: Engine, from: number): Promise<void> {
  for (const change of MIGRATIONS.slice(from).flat()) await change(db, types);
  await db.updateTable("store_version").set({ version: MIGRATIONS.length }).execute();
  // Masters of the earlier format lose their leases, and so can write no more.
  await db.deleteFrom("masters").execute();
}

/** Makes the store, or brings it up to date. It looks again, for another master may have done so meanwhile. */
async function migrate(engine: Engine, keyFile: string): Promise<Stamp> {
  const before = await readStamp(engine);
  if (before?.version === MIGRATIONS.length) return before;
  const stamp = before ?? { version: 0, canary: loadSealer(keyFile).seal(null) };
  if (!before) {
    await createVersion(engine.db, engine.types);
    await engine.db.insertInto("store_version").values(stamp).execute();
  }
  await upgrade(engine, stamp.version);
  return { ...stamp, version: MIGRATIONS.length };
}

/** A new store on PostgreSQL would have none of the fleet's keys, and once used could not take them. */
function refuseToLeaveBehind(place: StorePlace): void {
  const file = storeFileIn(place.data);
  if (!place.postgres || !fs.existsSync(file)) return;
  throw new UserError(
    `${storeNameOf(place)} has no store yet, and this master has one in ${file}. ` +
      "Copy it with 'master store migrate', or move that file away to start with none.",
  );
}

/** Either way it holds the lock of the data folder until it is closed. */
export async function openEngine({ data, postgres }: StorePlace): Promise<Engine> {
  if (!postgres) return openSqlite(data);
  const { openPostgres } = await import("./postgres/engine.ts");
  return openPostgres(postgres, lockFolder(data));
}

export async function openStore(place: StorePlace): Promise<Store> {
  const engine = await openEngine(place);
  const queue = new CommitQueue(engine);
  const keyFile = keyFileIn(place.keys);
  const access: Omit<Store, "seal" | "unseal"> = {
    sharing: engine.sharing,
    read: (work) => queue.add("read", work),
    write: (work, { sync = true, onTaken } = {}) => queue.add(sync ? "synced write" : "write", work, onTaken),
    unhurried: (ask) => queue.unhurried(ask),
    hurry: (isFull) => queue.hurry(isFull),
    close: () => queue.close(),
  };
  try {
    const migrated = (): Promise<Stamp> => access.write(() => migrate(engine, keyFile));
    const stamp = await readStamp(engine);
    if (!stamp) refuseToLeaveBehind(place);
    const { version, canary } = stamp ?? (await migrated());
    if (engine.sharing && !fs.existsSync(keyFile)) await fetchKey(access, keyFile, os.hostname());
    const sealer = loadSealer(keyFile, canary);
    if (version < MIGRATIONS.length) await migrated();
    return { ...access, ...sealer };
  } catch (error) {
    await queue.close();
    throw error;
  }
}
