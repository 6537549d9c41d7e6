// The rows of `masters`. Their times are the database's, so no master's clock decides who holds a lease.
import fs from "node:fs";
import os from "node:os";
import { sql } from "kysely";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { readIfThere } from "../../shared/host/atomic.ts";
import type { Database } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import { lastMessage } from "./messages.ts";
import type { Topic } from "./topic.ts";

export type Member = Pick<Tables["masters"], "id" | "name" | "joined" | "slot" | "expires">;

/** The most masters of a cluster. It divides 1,000, so that a slot is the last digits of a job id. */
export const SLOTS = 20;

/** Says only that the rows have changed. */
export const MEMBERS: Topic<null> = { name: "members" };

const NOW = sql<number>`(extract(epoch from clock_timestamp()) * 1000)::bigint`;
const fromNow = (ms: number) => sql<number>`${NOW} + ${Math.ceil(ms)}`;

/** The earliest first. */
export const readMembers = (db: Database): Promise<Member[]> =>
  db.selectFrom("masters").select(["id", "name", "joined", "slot", "expires"]).orderBy("joined").execute();

export function homeOf(config: Config): string {
  const { dev, ino } = fs.statSync(ownFolder(config, "data"));
  return `${os.hostname()} ${readIfThere("/proc/sys/kernel/random/boot_id")?.toString().trim()} ${dev}:${ino}`;
}

/** The names of those of other homes whose leases have not run out. */
export async function otherMasters(db: Database, home: string): Promise<string[]> {
  const others = db.selectFrom("masters").select("name").where("home", "!=", home).where("expires", ">", NOW);
  return (await others.orderBy("name").execute()).map(({ name }) => name);
}

/** An earlier master of the same home is dead, for this one holds the lock of its folder. Tell `MEMBERS` first. */
export async function addMember(
  db: Database,
  self: Pick<Tables["masters"], "id" | "name" | "home">,
  leaseMs: number,
): Promise<Member> {
  await db.deleteFrom("masters").where("home", "=", self.home).execute();
  const [joined, taken] = [await lastMessage(db), new Set((await readMembers(db)).map(({ slot }) => slot))];
  const slot = Array.from({ length: SLOTS }, (_, step) => (joined + step) % SLOTS).find((one) => !taken.has(one));
  if (slot === undefined) throw new UserError(`A cluster has at most ${SLOTS} masters.`);
  return db
    .insertInto("masters")
    .values({ ...self, joined, slot, heard: joined, commits: 0, expires: fromNow(leaseMs) })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** Gives the database's time, or nothing if the lease is lost. */
export async function renewMember(
  db: Database,
  id: string,
  leaseMs: number,
  heard: number,
): Promise<number | undefined> {
  const renewal = db.updateTable("masters").set({ expires: fromNow(leaseMs), heard });
  return (await renewal.where("id", "=", id).returning(NOW.as("now")).executeTakeFirst())?.now;
}

/** Gives the names of those whose leases had indeed run out. */
export async function removeExpired(db: Database, ids: readonly string[]): Promise<string[]> {
  const expired = db.deleteFrom("masters").where("id", "in", ids).where("expires", "<", NOW);
  return (await expired.returning("name").execute()).map(({ name }) => name);
}

/** The last that all have heard stays, for its sequence. */
export async function deleteHeardMessages(db: Database): Promise<void> {
  const heardByAll = db.selectFrom("masters").select(({ fn }) => fn.min("heard").as("heard"));
  await db.deleteFrom("cluster_messages").where("sequence", "<", heardByAll).execute();
}
