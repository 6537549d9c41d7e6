// Join tokens: secrets that accept a new minion's key with no operator. Nothing of them is kept in memory, and the
// store has only their hashes.
import { createHash, randomBytes } from "node:crypto";
import { UserError } from "../../shared/errors.ts";
import type { TokenFault } from "../../shared/protocol/messages.ts";
import type { Database, Store } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import { checkLabels, type Labels, labelsFromColumn, labelsToColumn, NO_LABELS } from "./labels.ts";
import { matches } from "./listing.ts";

export interface TokenRequest {
  readonly ttlSeconds: number;
  /** How many keys it accepts. */
  readonly uses: number;
  /** Globs between commas. By default any id that has no key. */
  readonly ids?: string;
  /** What each minion that it accepts is given. */
  readonly labels?: Labels;
  readonly user: string;
}

export interface JoinToken {
  /** The part before the dot, which is no secret. */
  readonly name: string;
  readonly ids: string;
  readonly labels: Labels;
  readonly uses: number;
  readonly used: number;
  /** In ms since the epoch. */
  readonly expires: number;
  readonly user: string;
}

/** An expired token is remembered for this long, so that a minion that offers it can be told why it fails. */
const REMEMBERED_MS = 7 * 86_400_000;
const LONGEST_SECONDS = 10 * 366 * 86_400;
const MOST_USES = 1_000_000;

/** A token is 160 random bits, so a fast hash is enough. */
const hashOf = (token: string): string => createHash("sha256").update(token).digest("hex");

const fromRow = ({ name, ids, labels, uses, used, expires, maker }: Tables["tokens"]): JoinToken => ({
  ...{ name, ids, uses, used, expires, user: maker },
  labels: labelsFromColumn(labels),
});

/** Why a token accepts no one any more. */
export function endOf({ expires, used, uses }: JoinToken): "used up" | "expired" | undefined {
  if (used >= uses) return "used up";
  return expires <= Date.now() ? "expired" : undefined;
}

export class Tokens {
  constructor(private readonly store: Store) {}

  /** `token` is what a minion offers. It cannot be had again. */
  async create(request: TokenRequest): Promise<JoinToken & { readonly token: string }> {
    const { ttlSeconds, uses, ids = "*", labels = NO_LABELS, user } = request;
    if (!(ttlSeconds > 0 && ttlSeconds <= LONGEST_SECONDS)) {
      throw new UserError("A token's lifetime must be above 0, and at most ten years.");
    }
    if (!Number.isInteger(uses) || uses < 1 || uses > MOST_USES) {
      throw new UserError(`A token has from 1 to ${MOST_USES} uses.`);
    }
    if (!ids.trim()) throw new UserError("A token's ids are globs, such as 'web*', and cannot be empty.");
    checkLabels(labels);
    const name = randomBytes(6).toString("hex");
    const token = `${name}.${randomBytes(20).toString("hex")}`;
    const expires = Date.now() + Math.ceil(ttlSeconds * 1000);
    const row = { name, hash: hashOf(token), ids, labels: labelsToColumn(labels), uses, used: 0, expires, maker: user };
    await this.store.write(async (db) => {
      await db
        .deleteFrom("tokens")
        .where("expires", "<", Date.now() - REMEMBERED_MS)
        .execute();
      await db.insertInto("tokens").values(row).execute();
    });
    return { ...fromRow(row), token };
  }

  /** The first to expire comes first. */
  async list(): Promise<JoinToken[]> {
    const rows = await this.store.read((db) => db.selectFrom("tokens").selectAll().orderBy("expires").execute());
    return rows.map(fromRow);
  }

  /** Takes a token or its name. False if there is none. The keys that it has accepted stay. */
  async revoke(token: string): Promise<boolean> {
    const name = token.replace(/\..*/s, "");
    const done = await this.store.write((db) => db.deleteFrom("tokens").where("name", "=", name).executeTakeFirst());
    return done.numDeletedRows > 0;
  }

  /** The token, if it is good now, and for this id if one is given. It only reads, so any stranger may cause it. */
  async check(token: string, id?: string): Promise<JoinToken | TokenFault> {
    const row = await this.store.read((db) =>
      db.selectFrom("tokens").selectAll().where("hash", "=", hashOf(token)).executeTakeFirst(),
    );
    if (!row) return "unknown";
    const found = fromRow(row);
    return endOf(found) ?? (id === undefined || matches(id, found.ids) ? found : "other id");
  }
}

/** Takes one use, in the write that accepts the key. One statement tests and counts, so no use is given out twice. */
export async function spendToken(db: Database, name: string): Promise<boolean> {
  const done = await db
    .updateTable("tokens")
    .set((row) => ({ used: row("used", "+", 1) }))
    .where("name", "=", name)
    .whereRef("used", "<", "uses")
    .where("expires", ">", Date.now())
    .executeTakeFirst();
  return done.numUpdatedRows > 0;
}
