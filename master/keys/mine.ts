// What minions publish for each other. An entry belongs to its minion's key, and goes when that does.

import type { Target } from "../../shared/functions/fleet.ts";
import { mineAnswer } from "../../shared/functions/mine.ts";
import { withExactPillar } from "../../shared/targeting/target.ts";
import { str } from "../../shared/values/repr.ts";
import type { Dict, Value } from "../../shared/values/value.ts";
import type { Master } from "../services.ts";

export interface MineEntry {
  readonly value: Value;
  /** The minions that may read it. The master always may. */
  readonly readers?: Target;
}

/** `dropped` names the entries to remove first. */
export function changeMine(
  { store }: Master,
  minion: string,
  entries: ReadonlyMap<string, MineEntry>,
  dropped: readonly string[] | "all",
): Promise<void> {
  return store.write(async (db) => {
    const own = db.deleteFrom("mine").where("minion", "=", minion);
    if (dropped === "all") await own.execute();
    else for (const name of [...dropped, ...entries.keys()]) await own.where("name", "=", name).execute();
    // The key may have been deleted while this was on its way.
    if (!(await db.selectFrom("minions").select("id").where("id", "=", minion).executeTakeFirst())) return;
    for (const [name, entry] of entries)
      await db
        .insertInto("mine")
        .values({ name, minion, entry: store.seal(entry) })
        .execute();
  });
}

/** `reader` is the minion that asks, if it is not the master. */
export async function readMine({ store, minions }: Master, target: Target, fun: Value, reader?: string): Promise<Dict> {
  const wanted = new Set(await minions.resolve(reader === undefined ? target : withExactPillar(target), reader));
  const verdicts = new Map<string, Promise<boolean>>();
  const mayRead = ({ readers }: MineEntry): Promise<boolean> | boolean => {
    if (reader === undefined || !readers) return true;
    const key = `${readers.type} ${str(readers.expression)}`;
    const verdict =
      verdicts.get(key) ??
      minions.resolve(withExactPillar(readers), reader).then(
        (ids) => ids.includes(reader),
        () => false,
      );
    verdicts.set(key, verdict);
    return verdict;
  };
  return mineAnswer(fun, async (name) => {
    const rows = await store.read((db) =>
      db.selectFrom("mine").select(["minion", "entry"]).where("name", "=", name).execute(),
    );
    const values: Dict = new Map();
    for (const row of rows.filter(({ minion }) => wanted.has(minion)).sort((a, b) => (a.minion < b.minion ? -1 : 1))) {
      const entry = store.unseal<MineEntry>(row.entry);
      if (await mayRead(entry)) values.set(row.minion, entry.value);
    }
    return values;
  });
}

/** Every entry of one minion. */
export async function mineOf({ store }: Master, minion: string): Promise<Dict> {
  const rows = await store.read((db) =>
    db.selectFrom("mine").selectAll().where("minion", "=", minion).orderBy("name").execute(),
  );
  return new Map(rows.map(({ name, entry }) => [name, store.unseal<MineEntry>(entry).value]));
}
