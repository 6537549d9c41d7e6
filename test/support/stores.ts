// The store of a test's master. In the project `postgres` of vitest.config.ts, each site has a database of its own.
import { createHash } from "node:crypto";
import fs from "node:fs";
import type { StorePlace } from "../../master/store/open.ts";

export const onPostgres = process.env.TEST_STORE === "postgres";

/** Runs one statement on the database at a URL. */
export async function queryAt(url: string, sql: string): Promise<Record<string, unknown>[]> {
  const client = new (await import("pg")).default.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** The URL of the database that belongs to a folder, and is dropped some time after that folder is gone. */
export async function databaseOf(folder: string): Promise<string> {
  const server = process.env.TEST_POSTGRES_URL;
  if (!server) throw new Error("Only tests in the project 'postgres' of vitest.config.ts have a shared server.");
  const name = `test_${createHash("sha256").update(folder).digest("hex").slice(0, 16)}`;
  const all = await queryAt(server, "select datname, shobj_description(oid, 'pg_database') as folder from pg_database");
  for (const one of all) {
    const isLeft = String(one.datname).startsWith("test_") && one.folder && !fs.existsSync(String(one.folder));
    // If it is busy, the next test drops it.
    if (isLeft) await queryAt(server, `drop database if exists ${one.datname} with (force)`).catch(() => {});
  }
  if (!all.some(({ datname }) => datname === name)) {
    await queryAt(server, `create database ${name}`);
    await queryAt(server, `comment on database ${name} is $folder$${folder}$folder$`);
  }
  return new URL(name, server).href;
}

/** The master's options for the store under test. */
export const storeOption = async (root: string): Promise<{ store?: string }> =>
  onPostgres ? { store: await databaseOf(root) } : {};

export async function storePlaceIn(root: string): Promise<StorePlace> {
  const { store } = await storeOption(root);
  return { data: `${root}/data`, keys: `${root}/keys`, postgres: store ? new URL(store) : undefined };
}

/** What a test does beside removing a stopped master's folders. */
export async function emptyDatabaseOf(root: string): Promise<void> {
  if (onPostgres) await queryAt(await databaseOf(root), "drop owned by current_user");
}
