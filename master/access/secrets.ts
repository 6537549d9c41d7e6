// Sessions, one-time links and API tokens. The store has only their hashes, and nothing is kept in memory.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { UserError } from "../../shared/errors.ts";
import type { Value } from "../../shared/values/value.ts";
import type { Store } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import type { User } from "./users.ts";

type Row = Tables["credentials"];
export type Kind = Row["kind"];

export interface Holder extends User {
  /** The permissions of a token or a link. Those of a user are looked up at each request. */
  readonly perms?: readonly Value[];
  /** Where a session was opened from, or who made a token. */
  readonly origin: string;
}

export interface Held extends Holder {
  readonly hash: string;
  readonly kind: Kind;
  readonly label?: string;
  /** In ms since the epoch. */
  readonly start: number;
  readonly expires?: number;
}

/** A secret is 160 random bits, so a fast hash is enough. */
export const hashOf = (secret: string): string => createHash("sha256").update(secret).digest("hex");

/** How long it takes says nothing of where they differ. */
export const isSame = (a: string, b: string): boolean =>
  timingSafeEqual(Buffer.from(hashOf(a)), Buffer.from(hashOf(b)));

export const hasExpired = ({ expires }: Pick<Held, "expires">): boolean =>
  expires !== undefined && expires <= Date.now();

export class Secrets {
  constructor(private readonly store: Store) {}

  #open({ hash, kind, label, started, expires, holder }: Row): Held {
    const facts = { hash, kind, label: label ?? undefined, start: started, expires: expires ?? undefined };
    return { ...this.store.unseal<Holder>(holder), ...facts };
  }

  /** Without `seconds` it never expires. The secret cannot be had again. */
  async issue(kind: Kind, holder: Holder, seconds?: number, label?: string): Promise<[secret: string, held: Held]> {
    const [secret, started] = [randomBytes(20).toString("hex"), Date.now()];
    const expires = seconds === undefined ? null : started + Math.ceil(seconds * 1000);
    const row = { hash: hashOf(secret), kind, label: label ?? null, started, expires, holder: this.store.seal(holder) };
    const done = await this.store.write((db) =>
      db
        .insertInto("credentials")
        .values(row)
        .onConflict((conflict) => conflict.doNothing())
        .returning("hash")
        .execute(),
    );
    if (!done.length) throw new UserError(`There is an API token '${label}' already. Revoke it, or choose a new name.`);
    return [secret, this.#open(row)];
  }

  /** Nothing if it has expired. */
  async find(hash: string): Promise<Held | undefined> {
    const row = await this.store.read((db) =>
      db.selectFrom("credentials").selectAll().where("hash", "=", hash).executeTakeFirst(),
    );
    const held = row && this.#open(row);
    return held && !hasExpired(held) ? held : undefined;
  }

  /** Oldest first, with those that have expired and are not yet deleted. */
  async list(kind: Kind): Promise<Held[]> {
    const rows = await this.store.read((db) =>
      db.selectFrom("credentials").selectAll().where("kind", "=", kind).orderBy("started").execute(),
    );
    return rows.map((row) => this.#open(row));
  }

  /** Of any number who remove it at once, one gets it. */
  async remove(kind: Kind, hash: string): Promise<Held | undefined> {
    const [row] = await this.store.write((db) =>
      db.deleteFrom("credentials").where("hash", "=", hash).where("kind", "=", kind).returningAll().execute(),
    );
    return row && this.#open(row);
  }

  /** An API token stays until it is revoked, so that its listing can say that it has expired. */
  async expire(): Promise<void> {
    await this.store.write(
      (db) => db.deleteFrom("credentials").where("kind", "!=", "token").where("expires", "<", Date.now()).execute(),
      { sync: false },
    );
  }
}
