// Which key speaks for which id. Changes are made one at a time, and are stored before they count.

import { UserError } from "../../shared/errors.ts";
import { isMinionId, type KeyStatus } from "../../shared/protocol/messages.ts";
import type { Bus } from "../bus/bus.ts";
import type { Messages } from "../cluster/messages.ts";
import type { Topic } from "../cluster/topic.ts";
import type { Links } from "../gateway/links.ts";
import type { Database, Store } from "../store/store.ts";
import {
  acceptedKey,
  both,
  type Held,
  isDecided,
  keyOf,
  type Offer,
  readKeys,
  resetMinion,
  withOwn,
  writeKeys,
} from "./held.ts";
import type { Addition, Keys, MinionKey } from "./keys.ts";
import { checkLabels, type Labels, NO_LABELS } from "./labels.ts";
import type { Policy } from "./policy.ts";
import { type JoinToken, spendToken } from "./tokens.ts";

export interface KeyringParts {
  readonly store: Store;
  readonly bus: Bus;
  readonly links: Links;
  /** In a cluster. */
  readonly messages?: Messages;
  readonly policy: Policy;
  readonly maxPending: number;
  /** Called when an id has gained an accepted key, or lost the one it had. */
  onAccept(id: string): void;
  onRevoke(id: string): void;
}

interface Commit {
  readonly sync?: boolean;
  /** The accepted key changes, and the minion behind it does not. */
  readonly isRotation?: boolean;
  /** Runs first in the same write. If it gives false, nothing changes. */
  provided?(db: Database): Promise<boolean>;
}

const CHANGED: Topic<{ id: string; held: Held; isNewMinion: boolean }[]> = { name: "keys" };

/** Another master has changed the same id, and this one decided before it had heard of that. */
class OvertakenError extends Error {}

export class Keyring implements Keys {
  readonly #held = new Map<string, Held>();
  /** The ids of the two statuses that a stranger can add to. */
  readonly #ids = { pending: new Set<string>(), rejected: new Set<string>() };
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: KeyringParts) {
    parts.messages?.on(CHANGED, (heard) =>
      this.#inTurn(async () => {
        for (const { id, held, isNewMinion } of heard.flatMap(({ body }) => body)) this.#apply(id, held, isNewMinion);
      }),
    );
  }

  async load(): Promise<void> {
    for (const key of await this.parts.store.read(readKeys)) {
      this.#remember(key.id, { ...this.#held.get(key.id), [key.status === "denied" ? "denied" : "own"]: key });
    }
  }

  async list(): Promise<MinionKey[]> {
    await this.parts.messages?.catchUp();
    return [...this.#held.keys()].sort().flatMap((id) => both(this.#held.get(id)));
  }

  labelsOf(id: string): Labels {
    return this.#held.get(id)?.own?.labels ?? NO_LABELS;
  }

  /** What a key counts as now; undefined if the id has none of its own. */
  statusOf({ id, publicKey }: Pick<Offer, "id" | "publicKey">): KeyStatus | undefined {
    const own = this.#held.get(id)?.own;
    return !own || own.publicKey === publicKey || own.status === "rejected" ? own?.status : "denied";
  }

  /** Whether a token may give this id a key. */
  isFree(id: string): boolean {
    return (this.#held.get(id)?.own?.status ?? "pending") === "pending" && this.parts.policy(id) !== "rejected";
  }

  /** Takes note of a key that a peer has proved, and says whether that gave its id a new status. */
  async offer(offer: Offer): Promise<boolean> {
    if (!this.#afterOffer(offer)) return false;
    return this.#inTurn(async () => {
      const [before, held] = [this.#held.get(offer.id), this.#afterOffer(offer)];
      if (!held) return false;
      // A stranger must not be able to make the disk sync.
      await this.#commit(new Map([[offer.id, held]]), { sync: false });
      return held.own !== before?.own;
    });
  }

  /** Accepts a key by a token, in place of one that is pending. False if the id is not free, or the token is over. */
  join(offer: Offer, token: JoinToken): Promise<boolean> {
    const { id } = offer;
    return this.#inTurn(async () => {
      if (!this.isFree(id)) return false;
      const { own, denied } = this.#held.get(id) ?? {};
      const loser = own && own.publicKey !== offer.publicKey ? keyOf(own, "denied") : denied;
      const held = withOwn(keyOf(offer, "accepted", token.labels), loser);
      const provided = async (db: Database): Promise<boolean> =>
        !(await isDecided(db, id)) && spendToken(db, token.name);
      if (!(await this.#commit(new Map([[id, held]]), { provided }))) return false;
      this.#announce("accept", id);
      return true;
    });
  }

  /** Puts `next` in the place of a key that is accepted. All else that is kept of the minion stays. */
  rotate(current: Offer, next: string): Promise<boolean> {
    return this.#inTurn(async () => {
      const { id } = current;
      if (this.statusOf(current) !== "accepted") return false;
      const own = keyOf({ ...current, publicKey: next }, "accepted", this.labelsOf(id));
      await this.#commit(new Map([[id, withOwn(own, this.#held.get(id)?.denied)]]), { isRotation: true });
      this.#announce("rotate", id);
      return true;
    });
  }

  accept(keys: readonly MinionKey[]): Promise<MinionKey[]> {
    // Where both keys of an id are named, its own is meant.
    const owners = new Set(keys.filter(({ status }) => status !== "denied").map(({ id }) => id));
    const chosen = keys.filter(({ id, status }) => status !== "denied" || !owners.has(id));
    return this.#change(chosen, "accept", (key, { denied }) =>
      key.status === "accepted" ? undefined : withOwn(keyOf(key, "accepted"), denied),
    );
  }

  reject(keys: readonly MinionKey[]): Promise<MinionKey[]> {
    return this.#change(keys, "reject", (key, { own, denied }) => {
      // An impostor's key must not push the id's own out.
      if (key.status === "rejected" || (key === denied && own)) return undefined;
      return withOwn(keyOf(key, "rejected"), denied);
    });
  }

  delete(keys: readonly MinionKey[]): Promise<MinionKey[]> {
    return this.#change(keys, "delete", (key, { own, denied }) => (key === own ? { denied } : { own }));
  }

  async label(keys: readonly MinionKey[], set: Labels, remove: readonly string[]): Promise<MinionKey[]> {
    checkLabels(set);
    return this.#change(keys, "label", (key, { denied }) => {
      const kept = [...key.labels].filter(([name]) => !remove.includes(name) && !set.has(name));
      const labels = new Map([...kept, ...set].sort());
      const isSame =
        labels.size === key.labels.size && [...labels].every(([name, value]) => key.labels.get(name) === value);
      return key.status !== "accepted" || isSame ? undefined : { own: { ...key, labels }, denied };
    });
  }

  async add(id: string, bytes: Uint8Array, { labels = NO_LABELS, replace }: Addition = {}): Promise<MinionKey> {
    if (!isMinionId(id)) throw new UserError(`'${id}' cannot be a minion's id.`);
    if (bytes.length !== 32) throw new UserError("A minion's public key is the 32 bytes of an Ed25519 key.");
    checkLabels(labels);
    const publicKey = Buffer.from(bytes).toString("base64");
    return this.#inTurn(async () => {
      const { own: old, denied } = this.#held.get(id) ?? {};
      const isSame = old?.publicKey === publicKey;
      if (old?.status === "accepted" && !isSame && !replace) {
        throw new UserError(`${id} has an accepted key already. Delete that first, or force its replacement.`);
      }
      const offer = isSame ? old : { id, publicKey, address: "" };
      const own = keyOf(offer, "accepted", new Map([...(isSame ? old.labels : []), ...labels]));
      await this.#commit(new Map([[id, withOwn(own, denied)]]));
      this.#announce("accept", id);
      return own;
    });
  }

  /** What an offer makes of its id's keys, if it changes them. */
  #afterOffer(offer: Offer): Held | undefined {
    const { own, denied } = this.#held.get(offer.id) ?? {};
    const known = this.statusOf(offer);
    if (known === "accepted" || known === "rejected") return undefined;
    if (known === "denied") {
      return denied?.publicKey === offer.publicKey ? undefined : { own, denied: keyOf(offer, "denied") };
    }
    const { policy, maxPending } = this.parts;
    const status = policy(offer.id);
    if (status === known) return undefined;
    if (!own && status !== "accepted" && this.#ids[status].size >= maxPending) {
      throw new UserError(
        `The master has ${maxPending} ${status} keys, and takes no more until some are dealt with (max_pending_keys).`,
      );
    }
    return withOwn(keyOf(offer, status), denied);
  }

  #announce(act: string, id: string): void {
    this.parts.bus.announce("salt/key", { result: true, act, id });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done.catch(async (error) => {
      if (!(error instanceof OvertakenError)) throw error;
      await this.parts.messages?.catchUp();
      return this.#inTurn(work);
    });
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
      await this.#commit(next);
      for (const { id } of changed) this.#announce(act, id);
      return changed;
    });
  }

  async #commit(next: ReadonlyMap<string, Held>, { sync = true, isRotation, provided }: Commit = {}): Promise<boolean> {
    const { store, messages } = this.parts;
    const changes = [...next].map(([id, held]) => {
      return { id, held, isNewMinion: !isRotation && acceptedKey(held) !== acceptedKey(this.#held.get(id)) };
    });
    const work = async (db: Database): Promise<boolean> => {
      if ((await messages?.unheard(db, CHANGED))?.flat().some(({ id }) => next.has(id))) throw new OvertakenError();
      if (provided && !(await provided(db))) return false;
      for (const { id, held, isNewMinion } of changes) {
        await writeKeys(db, id, held);
        if (isNewMinion) await resetMinion(db, id, held);
      }
      await messages?.tellIn(db, CHANGED, changes);
      return true;
    };
    if (!(await store.write(work, { sync }))) return false;
    for (const { id, held, isNewMinion } of changes) this.#apply(id, held, isNewMinion);
    return true;
  }

  #apply(id: string, held: Held, isNewMinion: boolean): void {
    const before = acceptedKey(this.#held.get(id));
    this.#remember(id, held);
    if (isNewMinion && before) this.parts.onRevoke(id);
    if (isNewMinion && acceptedKey(held)) this.parts.onAccept(id);
    for (const link of this.parts.links.of(id)) {
      const status = this.statusOf(link);
      if (status === "accepted" && isNewMinion) {
        link.admit();
        link.peer.notify("accepted", {});
      } else if (status === "denied") link.peer.close("its key was replaced");
      else if (status !== "accepted" && status !== "pending") link.peer.close(`its key was ${status ?? "deleted"}`);
    }
  }

  #remember(id: string, held: Held): void {
    if (held.own || held.denied) this.#held.set(id, held);
    else this.#held.delete(id);
    for (const [status, ids] of Object.entries(this.#ids)) {
      if (held.own?.status === status) ids.add(id);
      else ids.delete(id);
    }
  }
}
