// Reactions in the store. Each claim is a conditional update, so of several masters that try it only one succeeds.
import { UserError } from "../../shared/errors.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { inGroups } from "../store/queue.ts";
import type { ReactionStatus, ReactionTables } from "../store/schema/reactions.ts";
import type { Database, Store } from "../store/store.ts";
import type { Action, Ending, Plan, Reaction, ReactionSummary, Trigger } from "./reaction.ts";
import type { Rule } from "./rules.ts";

/** The rules for the events after a cursor. */
export interface Period {
  readonly after: number;
  readonly rules: readonly Rule[];
}

export interface Position {
  readonly cursor: number;
  /** Oldest first. */
  readonly periods: readonly Period[];
}

export type Fresh = Pick<Reaction, "id" | "source" | "event">;

export interface ReactionFilter {
  readonly limit: number;
  /** A glob. */
  readonly tag?: string;
  readonly status?: ReactionStatus;
  /** Only those older than this id. */
  readonly before?: string;
}

const PAGE = 500;
const SUMMARY = ["id", "tag", "sender", "source", "status", "started", "ended"] as const;

function summaryOf(row: Pick<ReactionTables["reactions"], (typeof SUMMARY)[number]>): ReactionSummary {
  const { id, tag, source, status, started } = row;
  return { id, tag, source, status, started, sender: row.sender ?? undefined, ended: row.ended ?? undefined };
}

export class ReactionRecords {
  constructor(private readonly store: Store) {}

  async position(): Promise<Position> {
    const row = await this.store.read((db) => db.selectFrom("reactor").selectAll().executeTakeFirstOrThrow());
    return { cursor: row.bus_cursor, periods: row.rules ? this.store.unseal(row.rules) : [] };
  }

  async keepRules(periods: readonly Period[]): Promise<void> {
    const rules = this.store.seal(periods);
    await this.store.write((db) => db.updateTable("reactor").set({ rules }).execute(), { sync: false });
  }

  /** Moves the cursor to an event, and stores its reactions in the same commit. False if the cursor was there already. */
  claimEvent(sequence: number, reactions: readonly Fresh[]): Promise<boolean> {
    const work = async (db: Database): Promise<boolean> => {
      const moving = db.updateTable("reactor").set({ bus_cursor: sequence }).where("bus_cursor", "<", sequence);
      if (!(await moving.executeTakeFirst()).numUpdatedRows) return false;
      for (const reaction of reactions) await this.#insert(db, reaction);
      return true;
    };
    return this.store.write(work, { sync: false });
  }

  add(reaction: Fresh): Promise<void> {
    return this.store.write((db) => this.#insert(db, reaction));
  }

  async #insert(db: Database, { id, source, event }: Fresh): Promise<void> {
    const row = {
      id,
      source,
      tag: event.tag,
      sender: event.sender,
      started: Date.now(),
      event: this.store.seal(event),
    };
    await db
      .insertInto("reactions")
      .values({ ...row, status: "waiting" })
      .execute();
  }

  /** Stores what a render gave. False if another render of it was stored first. */
  claimPlan(id: string, plan: Plan, actions: readonly Action[], repeatIn?: string): Promise<boolean> {
    const rows = actions.map((action, position) => ({
      reaction: id,
      position,
      status: action.status,
      request: this.store.seal(action),
    }));
    const work = async (db: Database): Promise<boolean> => {
      const planned = { status: "running", plan: this.store.seal(plan), repeat_in: repeatIn ?? null } as const;
      const claiming = db.updateTable("reactions").set(planned).where("id", "=", id).where("status", "=", "waiting");
      if (!(await claiming.executeTakeFirst()).numUpdatedRows) return false;
      for (const group of inGroups(rows)) await db.insertInto("reaction_actions").values(group).execute();
      return true;
    };
    // Whatever starts an action syncs first, and that makes this durable too.
    return this.store.write(work, { sync: false });
  }

  /** Notes on the disk that an action starts. False if it was started before. */
  async claimAction(reaction: string, position: number): Promise<boolean> {
    const { numUpdatedRows } = await this.store.write((db) =>
      db
        .updateTable("reaction_actions")
        .set({ status: "running" })
        .where((row) => row.and({ reaction, position, status: "waiting" }))
        .executeTakeFirst(),
    );
    return numUpdatedRows > 0;
  }

  async endAction(reaction: string, position: number, { status, comment }: Ending): Promise<void> {
    const end = { status, comment: comment ? this.store.seal(comment) : null };
    const work = (db: Database): Promise<unknown> =>
      db
        .updateTable("reaction_actions")
        .set(end)
        .where((row) => row.and({ reaction, position }))
        .execute();
    await this.store.write(work, { sync: false });
  }

  async end(id: string, status: ReactionStatus): Promise<void> {
    const end = { status, ended: Date.now() };
    await this.store.write((db) => db.updateTable("reactions").set(end).where("id", "=", id).execute(), {
      sync: false,
    });
  }

  async get(id: string): Promise<Reaction> {
    const [row, actions] = await this.store.read((db) =>
      Promise.all([
        db.selectFrom("reactions").selectAll().where("id", "=", id).executeTakeFirst(),
        db.selectFrom("reaction_actions").selectAll().where("reaction", "=", id).orderBy("position").execute(),
      ]),
    );
    if (!row) throw new UserError(`There is no reaction '${id}'. 'master reactions list' shows them.`);
    return {
      ...summaryOf(row),
      event: this.store.unseal<Trigger>(row.event),
      plan: row.plan ? this.store.unseal<Plan>(row.plan) : undefined,
      actions: actions.map(({ request, status, comment }) => ({
        ...this.store.unseal<Action>(request),
        status,
        ...(comment && { comment: this.store.unseal<string>(comment) }),
      })),
    };
  }

  async planOf(id: string): Promise<Plan | undefined> {
    const row = await this.store.read((db) =>
      db.selectFrom("reactions").select("plan").where("id", "=", id).executeTakeFirst(),
    );
    return row?.plan ? this.store.unseal(row.plan) : undefined;
  }

  async repeatsIn(root: string): Promise<number> {
    const { count } = await this.store.read((db) =>
      db
        .selectFrom("reactions")
        .select(db.fn.countAll().as("count"))
        .where("repeat_in", "=", root)
        .executeTakeFirstOrThrow(),
    );
    return Number(count);
  }

  /** Oldest first. */
  async unfinished(): Promise<ReactionSummary[]> {
    const rows = await this.store.read((db) =>
      db.selectFrom("reactions").select(SUMMARY).where("ended", "is", null).orderBy("id").execute(),
    );
    return rows.map(summaryOf);
  }

  /** The latest that match, oldest first. */
  async list({ limit, tag = "*", status, before: newer }: ReactionFilter): Promise<ReactionSummary[]> {
    const found: ReactionSummary[] = [];
    for (let before = newer; found.length < limit; ) {
      const rows = await this.store.read((db) => {
        const newest = db.selectFrom("reactions").select(SUMMARY).orderBy("id", "desc").limit(PAGE);
        const wanted = status ? newest.where("status", "=", status) : newest;
        return (before ? wanted.where("id", "<", before) : wanted).execute();
      });
      found.push(...rows.filter((row) => fnmatch(row.tag, tag)).map(summaryOf));
      if (rows.length < PAGE) break;
      before = rows.at(-1)?.id;
    }
    return found.slice(0, limit).reverse();
  }

  /** Deletes a page of reactions that ended before a time, and says whether there were any. */
  expire(before: number): Promise<boolean> {
    const work = async (db: Database): Promise<boolean> => {
      const rows = await db.selectFrom("reactions").select("id").where("ended", "<", before).limit(PAGE).execute();
      const ids = rows.map(({ id }) => id);
      if (!ids.length) return false;
      await db.deleteFrom("reaction_actions").where("reaction", "in", ids).execute();
      await db.deleteFrom("reactions").where("id", "in", ids).execute();
      return true;
    };
    return this.store.write(work, { sync: false });
  }
}
