// Jobs as the store keeps them.

import type { Call, Reply, Target } from "../../shared/functions/fleet.ts";
import { maskNamed } from "../../shared/functions/secrets.ts";
import { encodedOnce } from "../../shared/protocol/codec.ts";
import type { Dict } from "../../shared/values/value.ts";
import { prepared } from "../store/prepared.ts";
import { gathered, inGroups } from "../store/queue.ts";
import { isOrphan } from "../store/schema/cluster.ts";
import type { Database, Store } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import { Flight } from "./flight.ts";
import { type Highstate, highstateOf, saveHighstates } from "./highstates.ts";
import type { JobRecord, JobRequest, JobSummary } from "./jobs.ts";

export interface StoredJob {
  readonly jid: string;
  readonly call: Call;
  /** The call with its secrets masked. */
  readonly shown: Call;
  readonly target: Target;
  readonly user: string;
  readonly started: number;
  /** Whether it may change something, so that its rows must be on the disk before anyone acts on them. */
  readonly durable: boolean;
  readonly timeoutSeconds?: number;
  readonly patient?: boolean;
  readonly extra?: Dict;
}

export type Stop = NonNullable<Tables["jobs"]["stop"]>;
type Dispatch = Tables["dispatches"];

const REPLIES_IN_A_PAGE = 2000;

export const summaryOf = ({ jid, shown, target, user, started, extra }: StoredJob): JobSummary => ({
  jid,
  call: shown,
  target,
  user,
  started,
  extra: extra && maskNamed(extra),
});

const insertJobs = prepared<Omit<Tables["jobs"], "stop">>((db, rows) =>
  db
    .insertInto("jobs")
    .values(rows)
    .onConflict((conflict) => conflict.doNothing()),
);

const insertDispatches = prepared<Pick<Dispatch, "jid" | "minion">>((db, rows) =>
  db.insertInto("dispatches").values(rows),
);

const saveVerdicts = prepared<Dispatch>((db, rows) =>
  db
    .insertInto("dispatches")
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(["jid", "minion"]).doUpdateSet(({ ref }) => ({
        verdict: ref("excluded.verdict"),
        reply: ref("excluded.reply"),
      })),
    ),
);

export class JobRecords {
  readonly #saveSynced: (row: Dispatch) => Promise<void>;
  readonly #save: (row: Dispatch) => Promise<void>;
  readonly #saveHighstate: (row: Highstate) => Promise<void>;

  /** `owner` is this master, in a cluster. */
  constructor(
    private readonly store: Store,
    private readonly owner: string | null = null,
  ) {
    this.#saveSynced = gathered(store, true, saveVerdicts);
    this.#save = gathered(store, false, saveVerdicts);
    this.#saveHighstate = gathered(store, false, saveHighstates);
  }

  /** A job that is there already stays as it is. */
  add(job: StoredJob, minions: readonly string[], first?: JobRequest["first"]): Promise<void> {
    const { jid, started } = job;
    const row = { jid, started, function: job.call.function, request: this.store.seal(job), owner: this.owner };
    const work = async (db: Database): Promise<void> => {
      await first?.(db);
      await insertJobs(db, [row]);
      for (const group of inGroups(minions.map((minion) => ({ jid, minion })))) await insertDispatches(db, group);
    };
    return this.store.write(work, { sync: job.durable });
  }

  settle(reply: Reply, sync: boolean): Promise<void> {
    const row = {
      jid: reply.jid,
      minion: reply.minion,
      verdict: reply.status,
      reply: this.store.seal({ ...reply, value: encodedOnce(reply.value) }),
      late: null,
    };
    return sync ? this.#saveSynced(row) : this.#save(row);
  }

  /** Keeps a reply as its minion's last highstate, if it is one. Only a listing depends on it, so it never fails. */
  noteHighstate({ shown, target }: StoredJob, reply: Reply): void {
    const highstate = target.ssh ? undefined : highstateOf(shown, reply);
    if (highstate) this.#saveHighstate(highstate).catch(() => {});
  }

  /** What `write` stores may wait a moment, to share a commit with what follows. */
  unhurried<T>(write: () => T): T {
    return this.store.unhurried(write);
  }

  /** Keeps the first answer that comes after a verdict of no answer, and gives its job. Any other is dropped. */
  settleLate(reply: Reply): Promise<StoredJob | undefined> {
    return this.store.write(async (db) => {
      const key = { jid: reply.jid, minion: reply.minion };
      const row = await db
        .selectFrom("dispatches")
        .select(["verdict", "late"])
        .where((eb) => eb.and(key))
        .executeTakeFirst();
      if (!row || row.late || row.verdict === "succeeded" || row.verdict === "failed") return undefined;
      if (row.verdict && reply.status === "lost") return undefined;
      // There is no verdict where storing it failed.
      const sealed = this.store.seal(reply);
      const changes = row.verdict ? { late: sealed } : { verdict: reply.status, reply: sealed };
      await db
        .updateTable("dispatches")
        .set(changes)
        .where((eb) => eb.and(key))
        .execute();
      return (await this.#load(db, reply.jid))?.job;
    });
  }

  async stop(jid: string, stop: Stop): Promise<void> {
    await this.store.write((db) => db.updateTable("jobs").set({ stop }).where("jid", "=", jid).execute());
  }

  async #load(db: Database, jid: string): Promise<{ job: StoredJob; stop?: Stop } | undefined> {
    const row = await db.selectFrom("jobs").select(["request", "stop"]).where("jid", "=", jid).executeTakeFirst();
    return row && { job: this.store.unseal(row.request), stop: row.stop ?? undefined };
  }

  request(jid: string): Promise<StoredJob | undefined> {
    return this.store.read(async (db) => (await this.#load(db, jid))?.job);
  }

  find(jid: string): Promise<{ job: StoredJob; stop?: Stop; record: JobRecord } | undefined> {
    return this.store.read(async (db) => {
      const found = await this.#load(db, jid);
      if (!found) return undefined;
      const rows = await db.selectFrom("dispatches").selectAll().where("jid", "=", jid).execute();
      rows.sort((a, b) => (a.minion < b.minion ? -1 : 1));
      const open = (sealed: Uint8Array | null): Reply[] => (sealed ? [this.store.unseal(sealed)] : []);
      const record = {
        ...summaryOf(found.job),
        minions: rows.map(({ minion }) => minion),
        replies: rows.flatMap(({ reply }) => open(reply)),
        late: rows.flatMap(({ late }) => open(late)),
      };
      return { ...found, record };
    });
  }

  /** A job with the replies that are stored. */
  async flight(jid: string): Promise<Flight | undefined> {
    const found = await this.find(jid);
    if (!found) return undefined;
    const flight = new Flight(found.job, found.record.minions);
    flight.stop = found.stop;
    for (const reply of found.record.replies) flight.add(reply);
    return flight;
  }

  async list(limit?: number, jids?: readonly string[]): Promise<JobSummary[]> {
    const rows = await this.store.read((db) => {
      const all = db.selectFrom("jobs").select("request").orderBy("jid", "desc");
      const newest = jids ? all.where("jid", "in", jids) : all;
      return (limit === undefined ? newest : newest.limit(limit)).execute();
    });
    return rows.reverse().map(({ request }) => summaryOf(this.store.unseal(request)));
  }

  /** The jobs that some minion has no verdict for. */
  async unfinished(): Promise<string[]> {
    const rows = await this.store.read((db) => openJids(db).distinct().orderBy("jid").execute());
    return rows.map(({ jid }) => jid);
  }

  /** Takes over those that are unfinished and whose master has left. */
  async adopt(): Promise<string[]> {
    const rows = await this.store.write((db) =>
      db
        .updateTable("jobs")
        .set({ owner: this.owner })
        .where("jid", "in", openJids(db))
        .where(isOrphan)
        .returning("jid")
        .execute(),
    );
    return rows.map(({ jid }) => jid).sort();
  }

  /** The master of a job that waits for any minion, or for this one. Undefined if it waits for none. */
  async ownerOf(jid: string, minion?: string): Promise<string | null | undefined> {
    const row = await this.store.read((db) => {
      const open = openJids(db).where((one) => one.and(minion === undefined ? { jid } : { jid, minion }));
      return db.selectFrom("jobs").select("owner").where("jid", "in", open).executeTakeFirst();
    });
    return row?.owner;
  }

  /** Deletes a page of finished jobs from before a time, and says whether there were any. */
  expire(before: number): Promise<boolean> {
    const work = async (db: Database): Promise<boolean> => {
      const finished = db.selectFrom("jobs").select("jid").where("jid", "not in", openJids(db));
      const rows = await finished.where("started", "<", before).orderBy("jid").limit(100).execute();
      const old = rows.map(({ jid }) => jid);
      if (old.length === 0) return false;
      // A job for a whole fleet is a page by itself: nothing else is stored while a page goes.
      const theirs = db.selectFrom("dispatches").select("jid").where("jid", "in", old).orderBy("jid");
      const edge = await theirs.limit(1).offset(REPLIES_IN_A_PAGE).executeTakeFirst();
      const jids = edge ? old.slice(0, old.indexOf(edge.jid) + 1) : old;
      for (const table of ["dispatches", "jobs"] as const)
        await db.deleteFrom(table).where("jid", "in", jids).execute();
      return true;
    };
    return this.store.write(work, { sync: false });
  }
}

const openJids = (db: Database) => db.selectFrom("dispatches").select("jid").where("verdict", "is", null);
