// Idempotency keys. Whoever stores a key first starts its run, under an id that is stored with the key.
import { createHash } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { runsOf } from "../../runs/runs.ts";
import type { Master } from "../../services.ts";
import type { Database } from "../../store/store.ts";
import type { Tables } from "../../store/tables.ts";
import { HttpError } from "../errors.ts";

type Claim = Tables["run_keys"];

const KEPT_MS = 7 * 86_400_000;
/** A claim this old with no run is that of a master that stopped in between. */
const ABANDONED_MS = 30_000;
const POLL_MS = 50;

const sortedKeys = (_key: string, value: unknown): unknown =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

const digest = (data: unknown): string => createHash("sha256").update(JSON.stringify(data, sortedKeys)).digest("hex");

/** Gives the claim as it is stored, and whether it is now the caller's to start. */
async function claim(db: Database, wanted: Claim): Promise<{ stored: Claim; isOurs: boolean }> {
  const { name, request, claimed } = wanted;
  await db
    .deleteFrom("run_keys")
    .where("claimed", "<", claimed - KEPT_MS)
    .execute();
  await db
    .insertInto("run_keys")
    .values(wanted)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const { numUpdatedRows: taken } = await db
    .updateTable("run_keys")
    .set({ claimed })
    .where((row) => row.and({ name, request, started: 0 }))
    .where("claimed", "<", claimed - ABANDONED_MS)
    .executeTakeFirst();
  const stored = await db.selectFrom("run_keys").selectAll().where("name", "=", name).executeTakeFirstOrThrow();
  return { stored, isOurs: stored.run === wanted.run || taken > 0 };
}

/** Calls `start` once for a key, whichever master is asked and however often. A start that fails frees the key. */
export async function startOnce(
  master: Master,
  key: readonly string[],
  asked: unknown,
  start: (id: string) => Promise<unknown>,
): Promise<{ id: string; repeated: boolean }> {
  const { store, jobs, stopping } = master;
  const [name, request] = [digest(key), digest([key, asked])];
  for (; ; await delay(POLL_MS, undefined, { signal: stopping })) {
    const wanted: Claim = { name, request, run: jobs.newJid(), claimed: Date.now(), started: 0 };
    const { stored, isOurs } = await store.write((db) => claim(db, wanted), { sync: false });
    if (stored.request !== request) throw new HttpError(422, "This idempotency key was used for another request.");
    const id = stored.run;
    if (stored.started || (await runsOf(master).has(id))) return { id, repeated: true };
    if (!isOurs) continue;
    // The run's own commit is synced, and makes the claim durable too.
    await start(id).catch(async (error) => {
      await store.write((db) => db.deleteFrom("run_keys").where("name", "=", name).execute());
      throw error;
    });
    const note = (db: Database) => db.updateTable("run_keys").set({ started: 1 }).where("name", "=", name).execute();
    await store.write(note, { sync: false });
    return { id, repeated: false };
  }
}
