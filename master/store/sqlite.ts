// The embedded engine.
import fs from "node:fs";
import path from "node:path";
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import type Libsql from "libsql";
import { codeOf, UserError } from "../../shared/errors.ts";
import { syncPath } from "../../shared/host/atomic.ts";
import { queriesOver } from "./dialect.ts";
import type { Engine } from "./engine.ts";
import { loadLibsql } from "./libsql.ts";
import type { Database } from "./store.ts";

const REMEMBERED_STATEMENTS = 200;
const BUSY_MS = 10_000;

/** Another process has the store open. */
export class StoreLockedError extends UserError {}

/** The system holds the lock for this process, so it ends with the process, however that ends. */
export function lockFolder(folder: string): () => void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new (loadLibsql(folder))(path.join(folder, "lock"));
  try {
    lock.exec("pragma journal_mode = off; begin exclusive");
  } catch (error) {
    lock.close();
    if (codeOf(error) !== "SQLITE_BUSY") throw error;
    throw new StoreLockedError(`Another master is running on ${folder}. Stop it, or give this one its own root_dir.`);
  }
  return () => {
    lock.exec("commit");
    lock.close();
  };
}

function withBuffers(row: Record<string, unknown>): Record<string, unknown> {
  for (const name in row) if (row[name] instanceof ArrayBuffer) row[name] = Buffer.from(row[name]);
  return row;
}

function queriesOn(sqlite: Libsql.Database): Database {
  const prepared = new Map<string, Libsql.Statement>();
  const dialect = {
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db: Database) => new SqliteIntrospector(db),
  };
  return queriesOver(dialect, async ({ sql, parameters }) => {
    if (prepared.size > REMEMBERED_STATEMENTS) prepared.clear();
    const statement = prepared.get(sql) ?? sqlite.prepare(sql);
    prepared.set(sql, statement);
    if (!statement.reader) return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
    return { rows: (statement.all(parameters) as Record<string, unknown>[]).map(withBuffers) as never[] };
  });
}

export const storeFileIn = (folder: string): string => path.join(folder, "store.db");

/** A connection that takes no lock of ours. Closing it undoes a transaction that is open. */
export function connectSqlite(folder: string, file: string): { db: Database; exec(sql: string): void; close(): void } {
  const sqlite = new (loadLibsql(folder))(file);
  // A backup's connection has the file to itself for a moment, as it opens or closes.
  sqlite.exec(`pragma busy_timeout = ${BUSY_MS}`);
  return {
    db: queriesOn(sqlite),
    exec: (sql) => void sqlite.exec(sql),
    close() {
      // The connection lives on until its statements are collected.
      if (sqlite.inTransaction) sqlite.exec("rollback");
      sqlite.close();
    },
  };
}

export function openSqlite(folder: string): Engine {
  const unlock = lockFolder(folder);
  const file = storeFileIn(folder);
  // To close any descriptor of the file would drop the locks that SQLite holds on it in this process.
  if (!fs.existsSync(file)) fs.writeFileSync(file, "", { mode: 0o600 });
  const { db, exec, close } = connectSqlite(folder, file);
  let level: string | undefined;
  return {
    name: file,
    types: { bytes: "blob" },
    db,
    async begin(sync) {
      // Not before the first write, so that a store that is refused stays as it was.
      if (!level) exec("pragma journal_mode = wal; pragma journal_size_limit = 16777216");
      const wanted = sync ? "full" : "normal";
      if (level !== wanted) exec(`pragma synchronous = ${wanted}`);
      level = wanted;
      exec("begin immediate");
    },
    // SQLite holds no lock on the log, so closing it here drops none. A checkpoint syncs what it takes from there.
    sync: () => syncPath(`${file}-wal`),
    commit: async () => exec("commit"),
    run: async (statement) => exec(statement),
    async close() {
      close();
      unlock();
    },
  };
}
