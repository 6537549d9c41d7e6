import type { Change } from "../store.ts";

export const REACTION_STATUSES = ["waiting", "running", "succeeded", "empty", "failed", "lost", "braked"] as const;

export type ReactionStatus = (typeof REACTION_STATUSES)[number];
export type ActionStatus = Exclude<ReactionStatus, "empty">;

export interface ReactionTables {
  /** One row: the last event that was matched, and, sealed, the rules for the events after it. */
  reactor: { bus_cursor: number; rules: Uint8Array | null };
  /** One event with one source of the option `reactor`. `event` and `plan`, what its render gave, are sealed. */
  reactions: {
    id: string;
    tag: string;
    sender: string | null;
    source: string;
    status: ReactionStatus;
    started: number;
    ended: number | null;
    /** The first reaction of a chain, on each that repeats a function of that chain. */
    repeat_in: string | null;
    event: Uint8Array;
    plan: Uint8Array | null;
  };
  /** One for each call that a reaction makes. `request` and `comment` are sealed. */
  reaction_actions: {
    reaction: string;
    position: number;
    status: ActionStatus;
    request: Uint8Array;
    comment: Uint8Array | null;
  };
}

export const createReactions: Change = async (db, { bytes }) => {
  await db.schema
    .createTable("reactor")
    .addColumn("bus_cursor", "bigint", (column) => column.notNull())
    .addColumn("rules", bytes)
    .execute();
  await db.insertInto("reactor").values({ bus_cursor: 0, rules: null }).execute();
  await db.schema
    .createTable("reactions")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("tag", "text", (column) => column.notNull())
    .addColumn("sender", "text")
    .addColumn("source", "text", (column) => column.notNull())
    .addColumn("status", "text", (column) => column.notNull())
    .addColumn("started", "bigint", (column) => column.notNull())
    .addColumn("ended", "bigint")
    .addColumn("repeat_in", "text")
    .addColumn("event", bytes, (column) => column.notNull())
    .addColumn("plan", bytes)
    .execute();
  await db.schema.createIndex("reactions_ended").on("reactions").column("ended").execute();
  await db.schema.createIndex("reactions_repeats").on("reactions").column("repeat_in").execute();
  await db.schema
    .createTable("reaction_actions")
    .addColumn("reaction", "text", (column) => column.notNull())
    .addColumn("position", "integer", (column) => column.notNull())
    .addColumn("status", "text", (column) => column.notNull())
    .addColumn("request", bytes, (column) => column.notNull())
    .addColumn("comment", bytes)
    .addPrimaryKeyConstraint("reaction_actions_key", ["reaction", "position"])
    .execute();
};
