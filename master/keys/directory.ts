// What the master knows of each accepted minion. Grains and pillar stay sealed in memory too, where they are a
// fraction of their decoded size, and are opened when asked for.

import type { Target } from "../../shared/functions/fleet.ts";
import { type Candidate, listedIds } from "../../shared/targeting/target.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { Messages } from "../cluster/messages.ts";
import type { Topic } from "../cluster/topic.ts";
import type { Links, Route } from "../gateway/links.ts";
import type { Database, Store } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";
import type { Incarnation, KnownMinion, Minions } from "./keys.ts";
import type { Labels } from "./labels.ts";
import type { Selector } from "./selector.ts";

type Row = Tables["minions"];

/** The id of a row that has changed. */
const CHANGED: Topic<string> = { name: "minions" };
/** By how much the clocks of a cluster's masters may differ. */
const SKEW_MS = 60_000;

const EMPTY: Omit<Row, "id"> = {
  grains: null,
  pillar: null,
  ledger: null,
  ledger_replaced: null,
  process: null,
  process_replaced: null,
  boot: null,
  boot_replaced: null,
};

class View implements KnownMinion {
  readonly id: string;
  readonly connected: boolean;
  readonly address?: string;
  readonly via?: string;
  #grains?: Dict;
  #pillar?: Dict;

  constructor(
    private readonly row: Row,
    private readonly store: Store,
    route: Route | undefined,
    readonly labels: Labels,
  ) {
    this.id = row.id;
    this.connected = route !== undefined;
    this.address = route?.address;
    this.via = route?.via;
  }

  get grains(): Dict | undefined {
    if (this.row.grains) this.#grains ??= this.store.unseal(this.row.grains);
    return this.#grains;
  }

  get pillar(): Dict | undefined {
    if (this.row.pillar) this.#pillar ??= this.store.unseal(this.row.pillar);
    return this.#pillar;
  }

  get process(): Incarnation | undefined {
    return this.row.process ? { id: this.row.process, replaced: this.row.process_replaced ?? undefined } : undefined;
  }

  get boot(): Incarnation | undefined {
    return this.row.boot ? { id: this.row.boot, replaced: this.row.boot_replaced ?? undefined } : undefined;
  }
}

export class Directory implements Minions {
  readonly #rows = new Map<string, Row>();

  constructor(
    private readonly store: Store,
    private readonly links: Links,
    public nodegroups: Dict,
    private readonly labelsOf: (id: string) => Labels,
    private readonly selector: Selector,
    private readonly messages?: Messages,
  ) {
    messages?.on(CHANGED, (heard) => this.#reload(heard.map(({ body }) => body)));
  }

  async #reload(ids: readonly string[]): Promise<void> {
    const rows = await this.store.read((db) => db.selectFrom("minions").selectAll().where("id", "in", ids).execute());
    for (const row of rows) this.#change(row.id, row);
  }

  async load(): Promise<void> {
    const rows = await this.store.read((db) => db.selectFrom("minions").selectAll().execute());
    for (const row of rows) this.#rows.set(row.id, row);
  }

  /** The keyring adds and deletes the stored rows, together with the keys. */
  enter(id: string): void {
    this.#rows.set(id, { ...EMPTY, id });
  }

  forget(id: string): void {
    this.#rows.delete(id);
  }

  has(id: string): boolean {
    return this.#rows.has(id);
  }

  find(id: string): KnownMinion | undefined {
    const row = this.#rows.get(id);
    return row && new View(row, this.store, this.links.serving(id), this.labelsOf(id));
  }

  async get(id: string): Promise<KnownMinion | undefined> {
    await this.messages?.catchUp();
    return this.find(id);
  }

  async list(): Promise<KnownMinion[]> {
    await this.messages?.catchUp();
    return [...this.#rows.keys()].sort().flatMap((id) => this.find(id) ?? []);
  }

  async resolve(target: Target, asker?: string): Promise<string[]> {
    await this.messages?.catchUp();
    const ids = target.type === "list" ? new Set(listedIds(target.expression)) : this.#rows.keys();
    return this.selector.select({ target, nodegroups: this.nodegroups, asker }, [...ids], (id) => this.find(id));
  }

  select(target: Target, candidates: readonly Candidate[], asker?: string): Promise<string[]> {
    const byId = new Map(candidates.map((one) => [one.id, one]));
    return this.selector.select({ target, nodegroups: this.nodegroups, asker }, [...byId.keys()], (id) => byId.get(id));
  }

  cache(id: string, what: "grains" | "pillar", data: Dict): Promise<void> {
    // A copy, for a small buffer would keep the whole of its pool alive.
    return this.#update(id, { [what]: new Uint8Array(this.store.seal(data)) });
  }

  async clear(ids: readonly string[], what: readonly ("grains" | "pillar")[]): Promise<void> {
    await Promise.all(ids.flatMap((id) => what.map((part) => this.#update(id, { [part]: null }))));
  }

  /** Whether this log of jobs is not the one that earlier jobs were sent to. */
  hasLostLedger(id: string, ledger: string): boolean {
    return this.#rows.get(id)?.ledger !== ledger;
  }

  /** Whether its log may have been replaced after a time, in ms since the epoch. */
  hasLostLedgerSince(id: string, time: number): boolean {
    return (this.#rows.get(id)?.ledger_replaced ?? 0) > time - SKEW_MS;
  }

  async joined(id: string, now: { ledger: string; process: string; boot?: string }): Promise<void> {
    const changes: Partial<Row> = {};
    const row = this.#rows.get(id);
    for (const part of ["ledger", "process", "boot"] as const) {
      if (now[part] === undefined || now[part] === row?.[part]) continue;
      changes[part] = now[part];
      if (row?.[part]) changes[`${part}_replaced`] = Date.now();
    }
    if (Object.keys(changes).length > 0) await this.#update(id, changes);
  }

  #change(id: string, changes: Partial<Row>): void {
    const row = this.#rows.get(id);
    if (row) this.#rows.set(id, { ...row, ...changes });
  }

  async #update(id: string, changes: Partial<Row>): Promise<void> {
    if (!this.has(id)) return;
    this.#change(id, changes);
    const work = async (db: Database): Promise<void> => {
      await db.updateTable("minions").set(changes).where("id", "=", id).execute();
      await this.messages?.tellIn(db, CHANGED, id);
    };
    await this.store.write(work, { sync: false });
    // The row may have been read again meanwhile, as it was before this write.
    if (this.messages) this.#change(id, changes);
  }
}
