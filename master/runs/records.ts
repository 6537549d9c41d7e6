// Runs in the store.

import { sql } from "kysely";
import { UserError } from "../../shared/errors.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import type { Entry } from "../../shared/steps/journal/entries.ts";
import { prepared } from "../store/prepared.ts";
import { isOrphan } from "../store/schema/cluster.ts";
import type { RunStatus, RunTables } from "../store/schema/runs.ts";
import type { Database, Store } from "../store/store.ts";
import type { Item } from "./view.ts";

export type Cancel = NonNullable<RunTables["runs"]["cancel"]>;

export interface RunSummary {
  /** Its job id. */
  readonly id: string;
  readonly title: string;
  readonly user: string;
  readonly status: RunStatus;
  readonly cancel?: Cancel;
  /** In ms since the epoch. */
  readonly started: number;
  readonly ended?: number;
}

export interface RunRecord extends RunSummary {
  readonly call: Call;
  readonly busCursor: number;
  readonly outcome?: Outcome;
}

/** What a run stores in one commit. */
export interface Batch {
  readonly entries?: readonly Entry[];
  readonly erased?: readonly string[];
  readonly items?: readonly Item[];
}

const SUMMARY = ["id", "title", "started_by", "status", "cancel", "started", "ended"] as const;

const insertBatch = prepared<Omit<RunTables["run_journal"], "sequence">>((db, rows) => {
  const next = (run: string) =>
    sql<number>`(select coalesce(max(sequence), 0) + 1 from run_journal where run = ${run})`;
  return db.insertInto("run_journal").values(rows.map((row) => ({ ...row, sequence: next(row.run) })));
});

const summaryOf = (row: Pick<RunTables["runs"], (typeof SUMMARY)[number]>): RunSummary => ({
  id: row.id,
  title: row.title,
  user: row.started_by,
  status: row.status,
  cancel: row.cancel ?? undefined,
  started: row.started,
  ended: row.ended ?? undefined,
});

export class RunRecords {
  /** `owner` is this master, in a cluster. */
  constructor(
    private readonly store: Store,
    private readonly owner: string | null = null,
  ) {}

  async create({ id, title, user, status, started, busCursor, call }: RunRecord): Promise<void> {
    const row = { id, title, started_by: user, status, started, bus_cursor: busCursor, request: this.store.seal(call) };
    await this.store.write((db) =>
      db
        .insertInto("runs")
        .values({ ...row, owner: this.owner })
        .execute(),
    );
  }

  /** Takes over those that are running and whose master has left. */
  async adopt(): Promise<string[]> {
    const rows = await this.store.write((db) =>
      db
        .updateTable("runs")
        .set({ owner: this.owner })
        .where("status", "=", "running")
        .where(isOrphan)
        .returning("id")
        .execute(),
    );
    return rows.map(({ id }) => id).sort();
  }

  /** Undefined unless it is running. */
  async ownerOf(id: string): Promise<string | null | undefined> {
    const row = await this.store.read((db) =>
      db.selectFrom("runs").select("owner").where("id", "=", id).where("status", "=", "running").executeTakeFirst(),
    );
    return row?.owner;
  }

  async has(id: string): Promise<boolean> {
    return Boolean(
      await this.store.read((db) => db.selectFrom("runs").select("id").where("id", "=", id).executeTakeFirst()),
    );
  }

  async get(id: string): Promise<RunRecord> {
    const row = await this.store.read((db) =>
      db.selectFrom("runs").selectAll().where("id", "=", id).executeTakeFirst(),
    );
    if (!row) throw new UserError(`There is no run '${id}'. 'master runs list' shows them.`);
    const outcome = row.outcome ? this.store.unseal<Outcome>(row.outcome) : undefined;
    return { ...summaryOf(row), call: this.store.unseal(row.request), busCursor: row.bus_cursor, outcome };
  }

  /** Every live run, and the last `limit` of all. Oldest first. */
  async list(limit: number): Promise<RunSummary[]> {
    const rows = await this.store.read((db) => {
      const latest = db.selectFrom("runs").select("id").orderBy("id", "desc").limit(limit);
      const all = db.selectFrom("runs").select(SUMMARY).orderBy("id");
      return all.where((row) => row.or([row("status", "=", "running"), row("id", "in", latest)])).execute();
    });
    return rows.map(summaryOf);
  }

  /** The journal as it stands after all its commits. */
  async entries(run: string): Promise<Entry[]> {
    const rows = await this.store.read((db) =>
      db.selectFrom("run_journal").select("steps").where("run", "=", run).orderBy("sequence").execute(),
    );
    const all = new Map<string, Entry>();
    for (const { steps } of rows) {
      const { entries = [], erased = [] } = steps ? this.store.unseal<Batch>(steps) : {};
      for (const path of erased) all.delete(path);
      for (const entry of entries) all.set(entry.path, entry);
    }
    return [...all.values()];
  }

  /** The news after a cursor, and the cursor from which to read on. */
  async news(run: string, after = 0): Promise<{ items: Item[]; cursor: number }> {
    const rows = await this.store.read((db) => {
      const own = db.selectFrom("run_journal").select(["sequence", "news"]).where("run", "=", run);
      return own.where("sequence", ">", after).orderBy("sequence").execute();
    });
    const items = rows.flatMap(({ news }) => (news ? this.store.unseal<Item[]>(news) : []));
    return { items, cursor: rows.at(-1)?.sequence ?? after };
  }

  async append(run: string, batch: Batch, sync: boolean): Promise<void> {
    await this.store.write((db) => this.appendIn(db, run, batch), { sync });
  }

  /** As part of another write. */
  appendIn(db: Database, run: string, { entries, erased, items }: Batch): Promise<unknown> {
    const steps = entries?.length || erased?.length ? this.store.seal({ entries, erased }) : null;
    const news = items?.length ? this.store.seal(items) : null;
    return insertBatch(db, [{ run, steps, news }]);
  }

  async cancel(id: string, cancel: Cancel): Promise<void> {
    await this.store.write((db) => db.updateTable("runs").set({ cancel }).where("id", "=", id).execute());
  }

  async finish(id: string, status: RunStatus, outcome: Outcome): Promise<void> {
    const end = { status, ended: Date.now(), outcome: this.store.seal(outcome) };
    await this.store.write((db) => db.updateTable("runs").set(end).where("id", "=", id).execute());
  }

  /** Makes a run that has ended live again, together with what it is to forget. False if another has done so first. */
  reopen({ id, ended }: RunSummary, batch: Batch): Promise<boolean> {
    return this.store.write(async (db) => {
      const open = { status: "running", cancel: null, ended: null, outcome: null, owner: this.owner } as const;
      const asRead = db
        .updateTable("runs")
        .set(open)
        .where("id", "=", id)
        .where("ended", ended ? "=" : "is", ended ?? null);
      if (!(await asRead.executeTakeFirst()).numUpdatedRows) return false;
      await this.appendIn(db, id, batch);
      return true;
    });
  }

  async deleteEndedBefore(time: number): Promise<void> {
    await this.store.write(
      async (db) => {
        const old = db.selectFrom("runs").select("id").where("ended", "<", time);
        await db.deleteFrom("run_journal").where("run", "in", old).execute();
        await db.deleteFrom("runs").where("ended", "<", time).execute();
      },
      { sync: false },
    );
  }
}
