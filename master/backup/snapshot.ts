// A store as it was at one moment, read on a connection of its own. A master that is running does not wait for it.
import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "kysely";
import { readStamp, type StorePlace } from "../store/open.ts";
import { connectSqlite, storeFileIn } from "../store/sqlite.ts";
import type { Database } from "../store/store.ts";
import { type Contents, countRows, isPassing, newStoreOf, type Page } from "./contents.ts";

export interface Snapshot extends Contents {
  readonly name: string;
  readonly db: Database;
  readonly canary: Uint8Array;
  /** It has no more rows than a new store. */
  readonly isEmpty: boolean;
}

type Row = Record<string, unknown>;

interface Reader {
  readonly name: string;
  readonly db: Database;
  /** Gives the way to fetch a table's next rows. */
  scan(table: string): Promise<(count: number) => Promise<Row[]>>;
  close(): void;
}

const [PAGE_BYTES, PAGE_ROWS] = [1 << 20, 250];
const STATEMENT_MS = 600_000;

function readSqlite(folder: string): Reader | undefined {
  const name = storeFileIn(folder);
  if (!fs.statSync(name, { throwIfNoEntry: false })) return undefined;
  const { db, exec, close } = connectSqlite(folder, name);
  exec("begin");
  return {
    ...{ name, db, close },
    async scan(table) {
      let last: unknown = Number.MIN_SAFE_INTEGER;
      return async (count) => {
        const next = sql`from ${sql.table(table)} where rowid > ${last} order by rowid limit ${count}`;
        const { rows } = await sql<Row>`select rowid as _place, * ${next}`.execute(db);
        last = rows.at(-1)?._place;
        return rows.map(({ _place, ...row }) => row);
      };
    },
  };
}

async function readPostgres(url: URL): Promise<Reader> {
  const connection = new (await import("../store/postgres/connection.ts")).Connection(url, STATEMENT_MS);
  const { name, db } = connection;
  await connection.open();
  await connection.query("begin isolation level repeatable read read only");
  return {
    ...{ name, db, close: () => connection.close() },
    async scan(table) {
      await sql`close all; declare scan no scroll cursor for select * from ${sql.table(table)}`.execute(db);
      return async (count) => (await connection.query(`fetch ${count} from scan`)).rows;
    },
  };
}

const weight = (value: unknown): number =>
  typeof value === "string" || value instanceof Uint8Array ? value.length : 8;

/** A row may be a few bytes or many megabytes, so each page's length follows the weight of the one before. */
async function* pagesOf(reader: Reader, table: string): AsyncIterable<Page> {
  const fetch = await reader.scan(table);
  for (let count = 1; ; await nextTurn()) {
    const found = await fetch(count);
    if (!found[0]) return;
    const rows = found.map(Object.values);
    yield { table, columns: Object.keys(found[0]), rows };
    const bytes = rows.flat().reduce((sum, value) => sum + weight(value), 1);
    count = Math.min(Math.ceil((rows.length * PAGE_BYTES) / bytes), count * 2, PAGE_ROWS);
  }
}

async function describe(reader: Reader, folder: string): Promise<Snapshot | undefined> {
  const stamp = await readStamp(reader);
  if (!stamp) return undefined;
  const { name, db } = reader;
  const fresh = await newStoreOf(stamp.version, folder);
  const tables = Object.keys(fresh).filter((table) => !isPassing(table));
  const counts = await countRows(db, tables);
  return {
    ...{ ...stamp, name, db, counts },
    isEmpty: tables.every((table) => counts[table] === fresh[table]),
    async *pages() {
      for (const table of tables) yield* pagesOf(reader, table);
    },
  };
}

/** `work` gets nothing where there is no store. */
export async function withSnapshot<T>(place: StorePlace, work: (snapshot?: Snapshot) => Promise<T>): Promise<T> {
  const reader = place.postgres ? await readPostgres(place.postgres) : readSqlite(place.data);
  try {
    return await work(reader && (await describe(reader, place.data)));
  } finally {
    reader?.close();
  }
}
