// The embedded engine.
import fs from "node:fs";
import path from "node:path";
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import type Libsql from "libsql";
import { codeOf, UserError } from "../../shared/errors.ts";
import { queriesOver } from "./dialect.ts";
import type { Engine } from "./engine.ts";
import { loadLibsql } from "./libsql.ts";
import type { Database } from "./store.ts";

const REMEMBERED_STATEMENTS = 200;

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

export function openSqlite(folder: string): Engine {
  const unlock = lockFolder(folder);
  const file = path.join(folder, "store.db");
  fs.closeSync(fs.openSync(file, "a", 0o600));
  const sqlite = new (loadLibsql(folder))(file);
  let level: string | undefined;
  return {
    name: file,
    types: { bytes: "blob" },
    db: queriesOn(sqlite),
    async begin(sync) {
      // Not before the first write, so that a store that is refused stays as it was.
      if (!level) sqlite.exec("pragma journal_mode = wal; pragma journal_size_limit = 16777216");
      const wanted = sync ? "full" : "normal";
      if (level !== wanted) sqlite.exec(`pragma synchronous = ${wanted}`);
      level = wanted;
      sqlite.exec("begin immediate");
    },
    commit: async () => void sqlite.exec("commit"),
    run: async (statement) => void sqlite.exec(statement),
    async close() {
      sqlite.close();
      unlock();
    },
  };
}
