// Which key speaks for which id. Changes are made one at a time, and are stored before they count.
import { UserError } from "../../shared/errors.ts";
import { fingerprint } from "../../shared/protocol/identity.ts";
import { isMinionId, type KeyStatus } from "../../shared/protocol/messages.ts";
import type { Bus } from "../bus/bus.ts";
import type { Link, Links } from "../gateway/links.ts";
import type { Database, Store } from "../store/store.ts";
import type { Keys, MinionKey } from "./keys.ts";

/** The keys of one id. */
interface Held {
  readonly own?: MinionKey;
  readonly denied?: MinionKey;
}

type Offer = Pick<Link, "id" | "publicKey" | "address">;

export interface KeyringParts {
  readonly store: Store;
  readonly bus: Bus;
  readonly links: Links;
  readonly autoAccept: boolean;
  readonly maxPending: number;
  /** Called when an id has gained an accepted key, or lost the one it had. */
  onAccept(id: string): void;
  onRevoke(id: string): void;
}

const keyOf = ({ id, publicKey, address }: Offer, status: KeyStatus, since = Date.now()): MinionKey => ({
  id,
  status,
  publicKey,
  fingerprint: fingerprint(Buffer.from(publicKey, "base64")),
  address,
  since,
});

const both = (held: Held = {}): MinionKey[] => [held.own, held.denied].filter((key) => key !== undefined);
const acceptedKey = (held?: Held): string | undefined =>
  held?.own?.status === "accepted" ? held.own.publicKey : undefined;

export class Keyring implements Keys {
  readonly #held = new Map<string, Held>();
  readonly #pending = new Set<string>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: KeyringParts) {}

  async load(): Promise<void> {
    for (const row of await this.parts.store.read((db) => db.selectFrom("keys").selectAll().execute())) {
      const key = keyOf({ ...row, publicKey: row.public_key }, row.status, row.since);
      this.#remember(row.id, { ...this.#held.get(row.id), [key.status === "denied" ? "denied" : "own"]: key });
    }
  }

  async list(): Promise<MinionKey[]> {
    return [...this.#held.keys()].sort().flatMap((id) => both(this.#held.get(id)));
  }

  /** What a key counts as now; undefined if the id has none of its own. */
  statusOf({ id, publicKey }: Offer): KeyStatus | undefined {
    const own = this.#held.get(id)?.own;
    return !own || own.publicKey === publicKey || own.status === "rejected" ? own?.status : "denied";
  }

  /** Takes note of a key that a peer has proved, and says whether it is the first of its id. */
  async offer(offer: Offer): Promise<boolean> {
    const isKnown = (): boolean => {
      const status = this.statusOf(offer);
      return status === "denied" ? this.#held.get(offer.id)?.denied?.publicKey === offer.publicKey : Boolean(status);
    };
    if (isKnown()) return false;
    return this.#inTurn(async () => {
      if (isKnown()) return false;
      const { own, denied } = this.#held.get(offer.id) ?? {};
      const { autoAccept, maxPending } = this.parts;
      if (!own && !autoAccept && this.#pending.size >= maxPending) {
        throw new UserError(`The master has ${maxPending} pending keys, and takes no more until some are dealt with.`);
      }
      const first = keyOf(offer, autoAccept ? "accepted" : "pending");
      const held = own
        ? { own, denied: keyOf(offer, "denied") }
        : { own: first, denied: denied?.publicKey === offer.publicKey ? undefined : denied };
      // A stranger must not be able to make the disk sync.
      await this.#commit(new Map([[offer.id, held]]), false);
      return !own;
    });
  }

  accept(keys: readonly MinionKey[]): Promise<MinionKey[]> {
    // Where both keys of an id are named, its own is meant.
    const owners = new Set(keys.filter(({ status }) => status !== "denied").map(({ id }) => id));
    const chosen = keys.filter(({ id, status }) => status !== "denied" || !owners.has(id));
    return this.#change(chosen, "accept", (key, { denied }) => {
      if (key.status === "accepted") return undefined;
      return { own: keyOf(key, "accepted"), denied: key === denied ? undefined : denied };
    });
  }

  reject(keys: readonly MinionKey[]): Promise<MinionKey[]> {
    return this.#change(keys, "reject", (key, { own, denied }) => {
      // An impostor's key must not push the id's own out.
      if (key.status === "rejected" || (key === denied && own)) return undefined;
      return { own: keyOf(key, "rejected"), denied: key === denied ? undefined : denied };
    });
  }

  delete(keys: readonly MinionKey[]): Promise<MinionKey[]> {
    return this.#change(keys, "delete", (key, { own, denied }) => (key === own ? { denied } : { own }));
  }

  async add(id: string, publicKey: Uint8Array): Promise<MinionKey> {
    if (!isMinionId(id)) throw new UserError(`'${id}' cannot be a minion's id.`);
    if (publicKey.length !== 32) throw new UserError("A minion's public key is the 32 bytes of an Ed25519 key.");
    const own = keyOf({ id, publicKey: Buffer.from(publicKey).toString("base64"), address: "" }, "accepted");
    await this.#inTurn(() => this.#commit(new Map([[id, { own }]]), true));
    this.parts.bus.announce("salt/key", { result: true, act: "accept", id });
    return own;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  #change(
    keys: readonly MinionKey[],
    act: string,
    rule: (key: MinionKey, held: Held) => Held | undefined,
  ): Promise<MinionKey[]> {
    return this.#inTurn(async () => {
      const next = new Map<string, Held>();
      const changed: MinionKey[] = [];
      for (const { id, publicKey } of keys) {
        const held = next.get(id) ?? this.#held.get(id) ?? {};
        const key = both(held).find((one) => one.publicKey === publicKey);
        const made = key && rule(key, held);
        if (!made) continue;
        next.set(id, made);
        changed.push(both(made).find((one) => one.publicKey === publicKey) ?? key);
      }
      await this.#commit(next, true);
      for (const { id } of changed) this.parts.bus.announce("salt/key", { result: true, act, id });
      return changed;
    });
  }

  async #commit(next: ReadonlyMap<string, Held>, sync: boolean): Promise<void> {
    const work = async (db: Database): Promise<void> => {
      for (const [id, held] of next) {
        await db.deleteFrom("keys").where("id", "=", id).execute();
        for (const { publicKey, status, address, since } of both(held)) {
          await db.insertInto("keys").values({ id, public_key: publicKey, status, address, since }).execute();
        }
        if (acceptedKey(held) === acceptedKey(this.#held.get(id))) continue;
        await db.deleteFrom("minions").where("id", "=", id).execute();
        await db.deleteFrom("mine").where("minion", "=", id).execute();
        if (acceptedKey(held)) await db.insertInto("minions").values({ id }).execute();
      }
    };
    await this.parts.store.write(work, { sync });
    for (const [id, held] of next) this.#apply(id, held);
  }

  #apply(id: string, held: Held): void {
    const [before, after] = [acceptedKey(this.#held.get(id)), acceptedKey(held)];
    this.#remember(id, held);
    if (before && before !== after) this.parts.onRevoke(id);
    if (after && before !== after) this.parts.onAccept(id);
    for (const link of this.parts.links.of(id)) {
      const status = this.statusOf(link);
      if (status === "accepted" && before !== after) {
        link.admit();
        link.peer.notify("accepted", {});
      } else if (status !== "accepted" && status !== "pending") link.peer.close(`its key was ${status ?? "deleted"}`);
    }
  }

  #remember(id: string, held: Held): void {
    if (held.own || held.denied) this.#held.set(id, held);
    else this.#held.delete(id);
    if (held.own?.status === "pending") this.#pending.add(id);
    else this.#pending.delete(id);
  }
}
