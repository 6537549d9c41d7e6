// What was unfinished when a backup was made has probably gone on since, and minions forget a job once its result is
// stored. To take it up, as after a restart, would do it twice. So a restore ends all of it.
import { sql } from "kysely";
import type { Reply } from "../../shared/functions/fleet.ts";
import { RunRecords } from "../runs/records.ts";
import { type Item, RunView } from "../runs/view.ts";
import type { Database, Store } from "../store/store.ts";

export interface Unfinished {
  readonly runs: readonly string[];
  readonly jobs: number;
  readonly reactions: number;
}

type Sealer = Pick<Store, "seal" | "unseal">;

const UNKNOWN = "The master was restored from a backup made before this ended. It may or may not have had its effect.";

async function endJobs(db: Database, { seal }: Sealer): Promise<number> {
  const open = await db.selectFrom("dispatches").select(["jid", "minion"]).where("verdict", "is", null).execute();
  for (const key of open) {
    const reply: Reply = { ...key, status: "lost", value: `Minion did not return. [Lost] ${UNKNOWN}`, retcode: 1 };
    const ending = db.updateTable("dispatches").set({ verdict: "lost", reply: seal(reply) });
    await ending.where((row) => row.and(key)).execute();
  }
  return new Set(open.map(({ jid }) => jid)).size;
}

async function endRuns(db: Database, sealer: Sealer): Promise<string[]> {
  const records = new RunRecords(within(db, sealer));
  const ids = (await records.list(0)).map(({ id }) => id);
  for (const id of ids) {
    const time = Date.now();
    const value =
      "The master was restored from a backup made while this run was going, so it may have got further than is shown. " +
      `Check its nodes first: 'master runs resume ${id}' does every step that had not ended by then.`;
    const steps = [...new RunView((await records.news(id)).items).steps.values()];
    const items = steps.flatMap(({ path, id, function: name, status }): Item[] =>
      status === "running"
        ? [{ time, path, news: { kind: "ended", id, function: name, result: false, changed: false, comment: UNKNOWN } }]
        : [],
    );
    await records.append(id, { items }, true);
    await records.finish(id, "failed", { value, retcode: 1 });
  }
  await db.deleteFrom("run_locks").execute();
  return ids;
}

async function endReactions(db: Database, { seal }: Sealer): Promise<number> {
  const lost = { status: "lost", comment: seal(UNKNOWN) } as const;
  await db.updateTable("reaction_actions").set(lost).where("status", "in", ["waiting", "running"]).execute();
  const ending = db.updateTable("reactions").set({ status: "lost", ended: Date.now() }).where("ended", "is", null);
  const { numUpdatedRows } = await ending.executeTakeFirst();
  // Events that the reactor had yet to read were answered after the backup.
  const bus_cursor = sql<number>`coalesce((select max(sequence) from events), 0)`;
  await db.updateTable("reactor").set({ bus_cursor }).execute();
  return Number(numUpdatedRows);
}

/** A store whose every read and write is part of the transaction that is open. */
function within(db: Database, sealer: Sealer): Store {
  const now = <T>(work: (db: Database) => Promise<T>): Promise<T> => work(db);
  return { ...sealer, read: now, write: now, unhurried: (ask) => ask(), hurry() {}, async close() {} };
}

export async function endUnfinished(db: Database, sealer: Sealer): Promise<Unfinished> {
  return {
    runs: await endRuns(db, sealer),
    jobs: await endJobs(db, sealer),
    reactions: await endReactions(db, sealer),
  };
}
