// Who did what, where, and what was refused.
import { randomBytes } from "node:crypto";
import { inGroups } from "../store/queue.ts";
import type { Store } from "../store/store.ts";

export interface Deed {
  readonly user: string;
  /** The client's, or `local` for the command line. */
  readonly address: string;
  /** Such as `sign-in`, `job` or `runner`. */
  readonly action: string;
  /** It must hold no secret. */
  readonly what: string;
  readonly allowed: boolean;
  readonly why?: string;
  readonly target?: string;
  readonly minions?: readonly string[];
  /** The job or run that it started. */
  readonly jid?: string;
}

export type AuditEntry = Deed & { readonly time: number };

export interface AuditQuery {
  readonly limit: number;
  readonly user?: string;
  /** In ms since the epoch. */
  readonly since?: number;
  readonly refused?: boolean;
}

const LONGEST_TEXT = 4000;

const cut = (text: string): string => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}...` : text);

/** A stranger chooses the name of a failed sign-in, and PostgreSQL takes no NUL. */
const printable = (name: string): string => name.slice(0, 256).replace(/\p{C}/gu, "\uFFFD");

export class AuditLog {
  /** Keeps the entries of two masters apart. */
  readonly #writer = randomBytes(4).toString("hex");
  #count = 0;

  constructor(private readonly store: Store) {}

  /** It shares a commit with what follows. `rights` makes the deed's job the own job of whoever has the same. */
  async add({ user, allowed, jid, ...rest }: Deed, rights?: string): Promise<void> {
    const time = Date.now();
    const id = `${[time, this.#count++].map((part) => String(part).padStart(15, "0")).join("")}${this.#writer}`;
    const [why, target] = [rest.why && cut(rest.why), rest.target && cut(rest.target)];
    const detail = this.store.seal({ ...rest, what: cut(rest.what), why, target });
    const row = { id, time, who: printable(user), allowed: allowed ? 1 : 0, rights, jid, detail } as const;
    await this.store.write((db) => db.insertInto("audit").values(row).execute(), { sync: false });
  }

  /** The latest, oldest first. */
  async list({ limit, user, since = 0, refused }: AuditQuery): Promise<AuditEntry[]> {
    const rows = await this.store.read((db) => {
      let query = db.selectFrom("audit").selectAll().where("time", ">=", since);
      if (user !== undefined) query = query.where("who", "=", printable(user));
      if (refused) query = query.where("allowed", "=", 0);
      return query.orderBy("id", "desc").limit(limit).execute();
    });
    return rows.reverse().map(({ time, who, allowed, jid, detail }) => ({
      ...this.store.unseal<Deed>(detail),
      ...{ time, user: who, allowed: allowed === 1, jid: jid ?? undefined },
    }));
  }

  /**
   * Those of the jobs that were started under these rights. A name would not do: two back ends may share it, and its
   * owner may have been allowed more before.
   */
  async startedUnder(rights: string, jids: readonly string[]): Promise<Set<string>> {
    const own = new Set<string>();
    for (const group of inGroups(jids)) {
      const rows = await this.store.read((db) =>
        db.selectFrom("audit").select("jid").where("jid", "in", group).where("rights", "=", rights).execute(),
      );
      for (const { jid } of rows) if (jid) own.add(jid);
    }
    return own;
  }

  async expire(before: number): Promise<void> {
    await this.store.write((db) => db.deleteFrom("audit").where("time", "<", before).execute(), { sync: false });
  }
}
