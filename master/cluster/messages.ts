// What masters tell each other. Messages are rows, so they commit with the change that they tell of, every master reads
// them in one order, and masters need no link to each other.
import { messageOf } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { gathered } from "../store/queue.ts";
import type { Database, Store } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import type { Heard, Topic } from "./topic.ts";

type Row = Tables["cluster_messages"];

const PAGE = 500;

export async function lastMessage(db: Database): Promise<number> {
  const newest = db.selectFrom("cluster_messages").select("sequence").orderBy("sequence", "desc").limit(1);
  return (await newest.executeTakeFirst())?.sequence ?? 0;
}

async function append(db: Database, rows: readonly Omit<Row, "sequence">[]): Promise<void> {
  const next = (await lastMessage(db)) + 1;
  await db
    .insertInto("cluster_messages")
    .values(rows.map((row, index) => ({ ...row, sequence: next + index })))
    .execute();
}

export class Messages {
  /** The last one that has been dealt with. */
  heard = 0;
  readonly #handlers = new Map<string, (heard: Heard<never>[]) => unknown>();
  readonly #watchers: (() => Promise<unknown>)[] = [];
  readonly #send: (row: Omit<Row, "sequence">) => Promise<void>;
  #isListening = false;
  #reading: Promise<unknown> = Promise.resolve();
  #nextReading?: Promise<void>;

  constructor(
    private readonly store: Store,
    private readonly self: string,
    private readonly log: Logger,
  ) {
    this.#send = gathered(store, true, append);
  }

  /** A handler gets each unbroken series of its topic. Later messages wait for it, so it must not call `catchUp`. */
  on<Body>({ name }: Topic<Body>, handler: (heard: Heard<Body>[]) => unknown): void {
    this.#handlers.set(name, handler);
  }

  /** `look` is part of every catching up, for what changes with no message. */
  watch(look: () => Promise<unknown>): void {
    this.#watchers.push(look);
  }

  /** Until every handler is there, messages wait. */
  listen(): Promise<void> {
    this.#isListening = true;
    return this.catchUp();
  }

  /** To one master, or to all others. It fails only if this master is stopping, and then nobody waits for it. */
  tell<Body>(topic: Topic<Body>, body: Body, recipient?: string): void {
    this.#send(this.#rowOf(topic, body, recipient)).catch((error) =>
      this.log.debug(`A message of '${topic.name}' was not sent: ${messageOf(error)}`),
    );
  }

  /** To all others, as part of a write. */
  tellIn<Body>(db: Database, topic: Topic<Body>, body: Body): Promise<void> {
    return append(db, [this.#rowOf(topic, body)]);
  }

  /** In a write: what others have committed, and this master has yet to deal with. */
  async unheard<Body>(db: Database, { name }: Topic<Body>): Promise<Body[]> {
    const rows = await this.#addressed(db).where("topic", "=", name).execute();
    return rows.map(({ body }) => this.store.unseal<Body>(body));
  }

  /** Resolves once all that was committed before this call, on any master, counts on this one. */
  catchUp(): Promise<void> {
    if (!this.#isListening) return Promise.resolve();
    this.#nextReading ??= this.#reading.then(() => {
      this.#nextReading = undefined;
      const done = Promise.all([this.#read(), ...this.#watchers.map((look) => look())]);
      this.#reading = done.catch(() => {});
      return done.then(() => {});
    });
    return this.#nextReading;
  }

  #rowOf<Body>({ name }: Topic<Body>, body: Body, recipient?: string): Omit<Row, "sequence"> {
    return { sender: this.self, recipient: recipient ?? null, topic: name, body: this.store.seal(body) };
  }

  #addressed(db: Database) {
    return db
      .selectFrom("cluster_messages")
      .selectAll()
      .where("sequence", ">", this.heard)
      .where("sender", "!=", this.self)
      .where((row) => row.or([row("recipient", "is", null), row("recipient", "=", this.self)]))
      .orderBy("sequence");
  }

  async #read(): Promise<void> {
    for (;;) {
      const { last, rows } = await this.store.read(async (db) => {
        const last = await lastMessage(db);
        const page = this.#addressed(db).where("sequence", "<=", last).limit(PAGE);
        return { last, rows: last > this.heard ? await page.execute() : [] };
      });
      let series: Heard<never>[] = [];
      for (const [index, { sequence, topic, sender, body }] of rows.entries()) {
        series.push({ sender, body: this.store.unseal<never>(body) });
        if (rows[index + 1]?.topic === topic) continue;
        await this.#handlers.get(topic)?.(series);
        [series, this.heard] = [[], sequence];
      }
      if (rows.length === PAGE) continue;
      this.heard = Math.max(this.heard, last);
      return;
    }
  }
}
