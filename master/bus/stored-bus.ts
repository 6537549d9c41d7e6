// Events are rows. A reader holds only a cursor, so a slow one holds back nobody and fills no buffer.
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { gathered } from "../store/queue.ts";
import type { Store } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import type { Bus, BusEvent, EventFilter } from "./bus.ts";

const PAGE = 200;

/** As Python's `isoformat` writes a time in UTC. */
export const stampOf = (time: number): string => new Date(time).toISOString().replace("Z", "000");

export class StoredBus implements Bus {
  readonly #sleepers = new Set<() => void>();
  readonly #insert: (row: Tables["events"]) => Promise<void>;

  private constructor(
    private readonly store: Store,
    private readonly log: Logger,
    private last: number,
  ) {
    this.#insert = gathered(store, false, (db, rows) => db.insertInto("events").values(rows).execute());
  }

  static async open(store: Store, log: Logger): Promise<StoredBus> {
    const newest = await store.read((db) =>
      db.selectFrom("events").select("sequence").orderBy("sequence", "desc").limit(1).executeTakeFirst(),
    );
    return new StoredBus(store, log, newest?.sequence ?? 0);
  }

  cursor(): number {
    return this.last;
  }

  async cursorAt(time: number): Promise<number> {
    const before = await this.store.read((db) => {
      const earlier = db.selectFrom("events").select("sequence").where("time", "<", time);
      return earlier.orderBy("sequence", "desc").limit(1).executeTakeFirst();
    });
    return before?.sequence ?? 0;
  }

  async fire(...[tag, fields, sender, user]: Parameters<Bus["fire"]>): Promise<void> {
    if (!tag || /\p{Cc}/u.test(tag)) throw new UserError("An event's tag must be text with no control characters.");
    const time = Date.now();
    const data = this.store.seal(toDict(fields).set("_stamp", stampOf(time)));
    await this.#insert({ sequence: ++this.last, time, tag, sender: sender ?? null, fired_by: user ?? null, data });
    for (const wake of this.#sleepers) wake();
  }

  announce(...event: Parameters<Bus["fire"]>): void {
    this.fire(...event).catch((error) => this.log.error(`The event ${event[0]} was not stored: ${messageOf(error)}`));
  }

  follow({ after = this.last, tag }: EventFilter, signal: AbortSignal): AsyncIterable<BusEvent> {
    return this.#follow(after, tag, signal);
  }

  async *#follow(after: number, pattern: string | undefined, signal: AbortSignal): AsyncIterable<BusEvent> {
    let cursor = after;
    // What is stored already is given even to a reader whose time is up.
    const backlog = this.last;
    while (!signal.aborted || cursor < backlog) {
      if (cursor >= this.last) {
        await this.#sleep(signal);
        continue;
      }
      const fired = this.last;
      const rows = await this.store.read((db) =>
        db.selectFrom("events").selectAll().where("sequence", ">", cursor).orderBy("sequence").limit(PAGE).execute(),
      );
      for (const { sequence, time, tag, sender, fired_by, data } of rows) {
        if (pattern !== undefined && !fnmatch(tag, pattern)) continue;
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
