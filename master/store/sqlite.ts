// The embedded engine.
import fs from "node:fs";
import path from "node:path";
import { type DatabaseConnection, Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import type Libsql from "libsql";
import { codeOf, UserError } from "../../shared/errors.ts";
import { loadLibsql } from "./libsql.ts";
import type { Engine } from "./queue.ts";
import type { Database } from "./store.ts";

const REMEMBERED_STATEMENTS = 200;

/** Another process has the store open. */
export class StoreLockedError extends UserError {}

/** The system holds the lock for this process, so it ends with the process, however that ends. */
function lockFolder(folder: string): () => void {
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

function connectionTo(sqlite: Libsql.Database): DatabaseConnection {
  const prepared = new Map<string, Libsql.Statement>();
  return {
    async executeQuery({ sql, parameters }) {
      if (prepared.size > REMEMBERED_STATEMENTS) prepared.clear();
      const statement = prepared.get(sql) ?? sqlite.prepare(sql);
      prepared.set(sql, statement);
      if (!statement.reader) return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
      return { rows: (statement.all(parameters) as Record<string, unknown>[]).map(withBuffers) as never[] };
    },
    streamQuery() {
      throw new Error("The store does not stream: read in pages.");
    },
  };
}

function queriesOver(connection: DatabaseConnection): Database {
  const nothing = async (): Promise<void> => {};
  const refuse = (): never => {
    throw new Error("Every store.write is a transaction already.");
  };
  return new Kysely({
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createDriver: () => ({
        init: nothing,
        acquireConnection: async () => connection,
        releaseConnection: nothing,
        beginTransaction: refuse,
        commitTransaction: refuse,
        rollbackTransaction: refuse,
        destroy: nothing,
      }),
    },
  });
}

export function openSqlite(folder: string): Engine {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const unlock = lockFolder(folder);
  const file = path.join(folder, "store.db");
  fs.closeSync(fs.openSync(file, "a", 0o600));
  const sqlite = new (loadLibsql(folder))(file);
  let level: string | undefined;
  return {
    name: file,
    types: { bytes: "blob" },
    db: queriesOver(connectionTo(sqlite)),
    async begin(sync) {
      // Not before the first write, so that a store that is refused stays as it was.
      if (!level) sqlite.exec("pragma journal_mode = wal; pragma journal_size_limit = 16777216");
      const wanted = sync ? "full" : "normal";
      if (level !== wanted) sqlite.exec(`pragma synchronous = ${wanted}`);
      level = wanted;
      sqlite.exec("begin immediate");
    },
    run: async (statement) => void sqlite.exec(statement),
    async close() {
      sqlite.close();
      unlock();
    },
  };
}
