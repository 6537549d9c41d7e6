// The keys of one id, and their rows in the store.
import { fingerprint } from "../../shared/protocol/identity.ts";
import type { KeyStatus } from "../../shared/protocol/messages.ts";
import type { Database } from "../store/store.ts";
import type { MinionKey } from "./keys.ts";
import { labelsFromColumn, labelsToColumn, NO_LABELS } from "./labels.ts";

export interface Held {
  readonly own?: MinionKey;
  readonly denied?: MinionKey;
}

export type Offer = Pick<MinionKey, "id" | "publicKey" | "address">;

export const keyOf = ({ id, publicKey, address }: Offer, status: KeyStatus, labels = NO_LABELS): MinionKey => ({
  ...{ id, status, publicKey, address, labels },
  fingerprint: fingerprint(Buffer.from(publicKey, "base64")),
  since: Date.now(),
});

export const both = (held: Held = {}): MinionKey[] => [held.own, held.denied].filter((key) => key !== undefined);

export const acceptedKey = (held?: Held): string | undefined =>
  held?.own?.status === "accepted" ? held.own.publicKey : undefined;

/** `own` as the id's key. A denied key stays beside it, unless it is the same one. */
export const withOwn = (own: MinionKey, denied: MinionKey | undefined): Held => ({
  own,
  denied: denied?.publicKey === own.publicKey ? undefined : denied,
});

export async function readKeys(db: Database): Promise<MinionKey[]> {
  const rows = await db.selectFrom("keys").selectAll().execute();
  return rows.map((row) => ({
    ...keyOf({ ...row, publicKey: row.public_key }, row.status, labelsFromColumn(row.labels)),
    since: row.since,
  }));
}

export async function writeKeys(db: Database, id: string, held: Held): Promise<void> {
  await db.deleteFrom("keys").where("id", "=", id).execute();
  for (const { publicKey, status, address, since, labels } of both(held)) {
    const row = { id, public_key: publicKey, status, address, since, labels: labelsToColumn(labels) };
    await db.insertInto("keys").values(row).execute();
  }
}

/** Drops all that was kept for the id's earlier minion. */
export async function resetMinion(db: Database, id: string, held: Held): Promise<void> {
  await db.deleteFrom("minions").where("id", "=", id).execute();
  await db.deleteFrom("mine").where("minion", "=", id).execute();
  await db.deleteFrom("highstates").where("minion", "=", id).execute();
  if (acceptedKey(held)) await db.insertInto("minions").values({ id }).execute();
}

/** Whether the store has a key for the id that is accepted or rejected. */
export async function isDecided(db: Database, id: string): Promise<boolean> {
  const decided = db.selectFrom("keys").select("id").where("status", "in", ["accepted", "rejected"]);
  return (await decided.where("id", "=", id).executeTakeFirst()) !== undefined;
}
