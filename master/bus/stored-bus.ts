// Events are rows. A reader holds only a cursor, so a slow one holds back nobody and fills no buffer.

import { messageOf, UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { isOutOfRoom, whenThereIsRoom } from "../store/full-disk.ts";
import { prepared } from "../store/prepared.ts";
import { gathered } from "../store/queue.ts";
import type { Database, Store } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import type { Announcer, Bus, BusEvent, EventFilter } from "./bus.ts";

const PAGE = 200;
/** Larger data is left out of a page and read when its turn comes, so that a page is small whatever the events are. */
const PAGED_BYTES = 8192;

/** As Python's `isoformat` writes a time in UTC. */
export const stampOf = (time: number): string => new Date(time).toISOString().replace("Z", "000");

type Row = Tables["events"];

const insertEvents = prepared<Row>((db, rows) => db.insertInto("events").values(rows));

async function lastEvent(db: Database): Promise<number> {
  const newest = db.selectFrom("events").select("sequence").orderBy("sequence", "desc").limit(1);
  return (await newest.executeTakeFirst())?.sequence ?? 0;
}

function pageAfter(db: Database, cursor: number) {
  return db
    .selectFrom("events")
    .select(["sequence", "time", "tag", "sender", "fired_by", "owner"])
    .select((eb) =>
      eb
        .case()
        .when(eb.fn("length", ["data"]), "<=", PAGED_BYTES)
        .then(eb.ref("data"))
        .end()
        .as("small"),
    )
    .where("sequence", ">", cursor)
    .orderBy("sequence")
    .limit(PAGE)
    .execute();
}

/** Undefined if the event has expired since its page was read. */
async function dataOf(db: Database, sequence: number): Promise<Uint8Array | undefined> {
  return (await db.selectFrom("events").select("data").where("sequence", "=", sequence).executeTakeFirst())?.data;
}

/** In a cluster only the write can know which numbers are next. */
async function numbered(db: Database, rows: Row[]): Promise<Row[]> {
  const next = (await lastEvent(db)) + 1;
  return rows.map((row, index) => Object.assign(row, { sequence: next + index }));
}

export class StoredBus implements Bus {
  readonly #sleepers = new Set<() => void>();
  readonly #insert: (row: Row) => Promise<void>;

  private constructor(
    private readonly store: Store,
    private readonly log: Logger,
    private last: number,
    private readonly cluster?: Cluster,
  ) {
    this.#insert = gathered(store, false, async (db, rows) =>
      insertEvents(db, store.sharing ? await numbered(db, rows) : rows),
    );
    cluster?.messages.watch(async () => {
      const last = await store.read(lastEvent);
      if (last > this.last) this.#reached(last);
    });
  }

  static async open(store: Store, log: Logger, cluster?: Cluster): Promise<StoredBus> {
    return new StoredBus(store, log, await store.read(lastEvent), cluster);
  }

  cursor(): number {
    return this.last;
  }

  async cursorAt(time: number): Promise<number> {
    const before = await this.store.read((db) => {
      const earlier = db.selectFrom("events").select("sequence").where("time", "<", Math.ceil(time));
      return earlier.orderBy("sequence", "desc").limit(1).executeTakeFirst();
    });
    return before?.sequence ?? 0;
  }

  async fire(...[tag, fields, sender, user]: Parameters<Bus["fire"]>): Promise<void> {
    if (!tag || /\p{Cc}/u.test(tag)) throw new UserError("An event's tag must be text with no control characters.");
    const time = Date.now();
    const data = this.store.seal(toDict(fields).set("_stamp", stampOf(time)));
    const [sequence, owner] = [this.store.sharing ? 0 : ++this.last, this.cluster?.self ?? null];
    const row = { sequence, time, tag, data, sender: sender ?? null, fired_by: user ?? null, owner };
    await this.#insert(row);
    this.#reached(row.sequence);
  }

  #reached(sequence: number): void {
    this.last = Math.max(this.last, sequence);
    for (const wake of this.#sleepers) wake();
  }

  announce(...event: Parameters<Bus["fire"]>): void {
    this.fire(...event).catch((error) => this.#dropped(event[0], error));
  }

  alongside(write: Promise<unknown>): Announcer {
    return {
      announce: (...event) => {
        const again = async (error: unknown): Promise<void> => {
          if (!isOutOfRoom(error)) throw error;
          await write;
          await whenThereIsRoom(this.log, `The event ${event[0]}`, () => this.fire(...event));
        };
        this.fire(...event)
          .catch(again)
          .catch((error) => this.#dropped(event[0], error));
      },
    };
  }

  #dropped(tag: string, error: unknown): void {
    this.log.error(`The event ${tag} was not stored: ${messageOf(error)}`);
  }

  follow({ after = this.last, ...filter }: EventFilter, signal: AbortSignal): AsyncIterable<BusEvent> {
    return this.#follow(after, filter, signal);
  }

  async *#follow(after: number, { tag: pattern, own }: EventFilter, signal: AbortSignal): AsyncIterable<BusEvent> {
    if (this.cluster) await this.cluster.messages.catchUp();
    let cursor = after;
    // What is stored already is given even to a reader whose time is up.
    const backlog = this.last;
    while (!signal.aborted || cursor < backlog) {
      if (cursor >= this.last) {
        await this.#sleep(signal);
        continue;
      }
      const fired = this.last;
      const rows = await this.store.read((db) => pageAfter(db, cursor));
      for (const { sequence, time, tag, sender, fired_by, small, owner } of rows) {
        if (own && this.cluster && owner !== this.cluster.self) continue;
        if (pattern !== undefined && !fnmatch(tag, pattern)) continue;
        const data = small ?? (await this.store.read((db) => dataOf(db, sequence)));
        if (!data) continue;
        const origin = { sender: sender ?? undefined, user: fired_by ?? undefined };
        yield { sequence, time, tag, data: this.store.unseal<Dict>(data), ...origin };
      }
      cursor = rows.at(-1)?.sequence ?? fired;
    }
  }

  #sleep(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#sleepers.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      this.#sleepers.add(wake);
      signal.addEventListener("abort", wake);
    });
  }

  /** Deletes a page of events from before a time, and says whether there were any. The last stays, for its sequence. */
  expire(before: number): Promise<boolean> {
    const work: Parameters<Store["write"]>[0] = async (db) => {
      const oldest = await db
        .selectFrom("events")
        .select(["sequence", "time"])
        .orderBy("sequence")
        .limit(2000)
        .execute();
      const edge = oldest.slice(0, -1).findLast(({ time }) => time < before);
      if (edge) await db.deleteFrom("events").where("sequence", "<=", edge.sequence).execute();
      return edge;
    };
    return this.store.write(work, { sync: false }).then(Boolean);
  }
}
