// Puts contents into a store, in the transaction that is open, so that a failure leaves the store as it was.
import { sql } from "kysely";
import { UserError } from "../../shared/errors.ts";
import type { Engine } from "../store/engine.ts";
import { readStamp, upgrade } from "../store/open.ts";
import { type Contents, countRows, createTables, newStoreOf } from "./contents.ts";

async function dropTables(engine: Engine, folder: string): Promise<void> {
  const stamp = await readStamp(engine);
  const tables = stamp ? Object.keys(await newStoreOf(stamp.version, folder)) : [];
  for (const table of tables.reverse()) await engine.db.schema.dropTable(table).ifExists().execute();
}

/** The tables are made in the contents' own format, and then migrated as any store is. */
export async function fill(engine: Engine, contents: Contents, folder: string): Promise<void> {
  const { db, types } = engine;
  const tables = Object.keys(contents.counts);
  await dropTables(engine, folder);
  await createTables(db, types, contents.version);
  for (const table of tables) await sql`delete from ${sql.table(table)}`.execute(db);
  for await (const { table, columns, rows } of contents.pages()) {
    const names = sql.join(columns.map((column) => sql.id(column)));
    const values = sql.join(rows.map((row) => sql`(${sql.join(row)})`));
    await sql`insert into ${sql.table(table)} (${names}) values ${values}`.execute(db);
  }
  const counts = await countRows(db, tables);
  const wrong = tables.find((table) => counts[table] !== contents.counts[table]);
  if (wrong) throw new UserError(`The table ${wrong} got ${counts[wrong]} rows of ${contents.counts[wrong]}.`);
  await upgrade(engine, contents.version);
}

export async function inTransaction<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  await engine.begin(true);
  try {
    // No master is running, and a large backup may keep the database waiting.
    if (engine.sharing) await engine.run("set local idle_in_transaction_session_timeout = 0");
    const result = await work();
    await engine.commit();
    return result;
  } catch (error) {
    await engine.run("rollback").catch(() => {});
    throw error;
  }
}
