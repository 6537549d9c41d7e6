// Building a query costs several times as much as running it, so the inserts that every job makes are built once.
import type { Compilable, CompiledQuery } from "kysely";
import type { Database } from "./store.ts";

/** More rows than this go in parts of a power of two, so that there are few statements to keep. */
const FEW_ROWS = 32;

/** Stands for a field of a row while a query is built. */
class Slot {
  constructor(
    readonly index: number,
    readonly field: string,
  ) {}
}

const slotsOf = <Row extends object>(row: Row, index: number): Row =>
  Object.fromEntries(Object.keys(row).map((field) => [field, new Slot(index, field)])) as Row;

/**
 * A statement that is built once for each number of rows. `build` may pass their fields on as parameters, but not look
 * at them. Every row has the same fields, and none is undefined.
 */
export function prepared<Row extends object>(
  build: (db: Database, rows: Row[]) => Compilable,
): (db: Database, rows: Row[]) => Promise<void> {
  const built = new WeakMap<Database, CompiledQuery[]>();
  const run = (db: Database, rows: Row[]): Promise<unknown> => {
    const queries = built.get(db) ?? [];
    const query = queries[rows.length] ?? build(db, rows.map(slotsOf)).compile();
    queries[rows.length] = query;
    built.set(db, queries);
    const fill = (one: unknown): unknown => (one instanceof Slot ? rows[one.index]?.[one.field as keyof Row] : one);
    return db.executeQuery({ ...query, parameters: query.parameters.map(fill) });
  };
  return async (db, rows) => {
    for (let start = 0, size = 0; start < rows.length; start += size) {
      const left = rows.length - start;
      size = left <= FEW_ROWS ? left : 2 ** Math.floor(Math.log2(left));
      await run(db, rows.slice(start, start + size));
    }
  };
}
