// This master among the others on its store. A master on SQLite has none of this.
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { handOutKey, keyFileIn } from "../store/key.ts";
import { storeOptions } from "../store/store.options.ts";
import type { Sharing, SideChannel, Store } from "../store/store.ts";
import { Lease } from "./lease.ts";
import {
  addMember,
  deleteHeardMessages,
  homeOf,
  MEMBERS,
  type Member,
  readMembers,
  removeExpired,
  SLOTS,
} from "./members.ts";
import { Messages } from "./messages.ts";
import { MemberGoneError, Questions } from "./questions.ts";
import type { Question } from "./topic.ts";

const OWNERLESS_MS = 200;

export class Cluster {
  /** New for each life of a master. */
  readonly self = randomBytes(8).toString("hex");
  readonly messages: Messages;
  readonly questions: Questions;
  readonly lease: Lease;
  /** `members` comes even if they look the same, as one may have come and gone. On `lost` this master must stop at once. */
  readonly news = new EventEmitter<{ members: []; "cut off": []; lost: [] }>();
  /** The earliest first. */
  members: readonly Member[] = [];
  /** Which job ids are this master's: those that leave `slot` when divided by `slots`. */
  readonly jids = { slot: 0, slots: SLOTS };
  readonly #side: SideChannel;
  readonly #leaseMs: number;
  #isRemoving = false;

  constructor(
    private readonly config: Config,
    private readonly store: Store,
    private readonly sharing: Sharing,
    private readonly log: Logger,
    private readonly stopping: AbortSignal,
  ) {
    const { cluster_lease: seconds } = storeOptions.read(config);
    if (seconds < 1 || seconds > 600) {
      throw new UserError("cluster_lease must be from 1 to 600 seconds.", config.places.get("cluster_lease"));
    }
    this.#leaseMs = seconds * 1000;
    this.#side = sharing.sideChannel(this.#leaseMs / 2);
    this.messages = new Messages(store, this.self, log);
    this.messages.on(MEMBERS, () => this.#readMembers());
    this.questions = new Questions(this.messages, this.self, (id) => this.has(id), stopping);
    this.lease = new Lease({
      ...{ id: this.self, leaseMs: this.#leaseMs, store, side: this.#side, log },
      heard: () => this.messages.heard,
      onCommit: () => this.#inBackground(this.messages.catchUp()),
      onRenewed: () => this.#keepHouse(),
      onCutOff: () => this.news.emit("cut off"),
      onLost: () => this.#lost(),
    });
  }

  /** Whatever is loaded from the store after this misses no message. */
  async join(): Promise<void> {
    const self = { id: this.self, name: this.config.id, home: homeOf(this.config) };
    const { joined, slot } = await this.store.write(async (db) => {
      await this.messages.tellIn(db, MEMBERS, null);
      return addMember(db, self, this.#leaseMs);
    });
    [this.messages.heard, this.jids.slot] = [joined, slot];
    await this.sharing.fence({
      member: this.self,
      stallMs: this.#leaseMs / 2,
      onOutage: (error) => this.lease.storeIsAway(error),
      onLost: () => this.#lost(),
    });
    await this.#readMembers();
    await this.lease.keep(this.stopping);
  }

  /** The others take over at once. If this fails, they do when the lease runs out. */
  async leave(): Promise<void> {
    const left = this.store.write(async (db) => {
      await db.deleteFrom("masters").where("id", "=", this.self).execute();
      await this.messages.tellIn(db, MEMBERS, null);
    });
    await left.catch(() => {});
  }

  has(id: string): boolean {
    return this.members.some((member) => member.id === id);
  }

  /** The master that does what only one may. It leads for as long as it is a member. */
  get leader(): string | undefined {
    return this.members[0]?.id;
  }

  get isLeader(): boolean {
    return this.leader === this.self;
  }

  /**
   * Asks the master that `owner` names. If that has left, or is null, its work is about to be taken over, and the
   * next one is asked. Gives nothing if `owner` does, which means that there is no such work.
   */
  async askOwner<Params, Answer>(
    owner: () => Promise<string | null | undefined>,
    question: Question<Params, Answer>,
    params: Params,
  ): Promise<{ answer: Answer } | undefined> {
    for (; ; await sleep(OWNERLESS_MS, undefined, { signal: this.stopping })) {
      const member = await owner();
      if (member === undefined) return undefined;
      try {
        if (member !== null) return { answer: await this.questions.ask(member, question, params) };
      } catch (error) {
        if (!(error instanceof MemberGoneError)) throw error;
      }
    }
  }

  /** Gives a function that has whichever master leads do the work. */
  byLeader<Params, Answer>(
    question: Question<Params, Answer>,
    work: (params: Params) => Promise<Answer>,
  ): (params: Params) => Promise<Answer> {
    this.questions.answer(question, work);
    return async (params) => (await this.askOwner(async () => this.leader ?? null, question, params))?.answer as Answer;
  }

  async #readMembers(): Promise<void> {
    const before = this.members;
    this.members = await this.store.read(readMembers);
    if (!this.has(this.self)) return this.#lost();
    if (before.map(({ id }) => id).join() !== this.members.map(({ id }) => id).join()) {
      this.log.info(`The cluster's masters are ${this.members.map(({ name }) => name).join(", ")}. The first leads.`);
    }
    this.questions.prune();
    this.news.emit("members");
  }

  async #keepHouse(): Promise<void> {
    const { db } = this.#side;
    this.#inBackground(this.messages.catchUp());
    const members = await readMembers(db);
    // An operator may have deleted a row, with no message.
    if (members.length < this.members.length) this.#inBackground(this.#readMembers());
    const expired = members.filter(({ id, expires }) => id !== this.self && expires < this.lease.now());
    if (expired.length && this.lease.mayJudgeOthers) await this.#remove(expired.map(({ id }) => id));
    if (this.isLeader) await deleteHeardMessages(db);
    if (!storeOptions.read(this.config).cluster_share_key) return;
    if (await db.selectFrom("cluster_newcomers").select("name").where("answer", "is", null).executeTakeFirst()) {
      const handed = handOutKey(this.store, keyFileIn(ownFolder(this.config, "keys")));
      const tell = (name: string): void => this.log.warning(`The store's key was handed to a new master on ${name}.`);
      this.#inBackground(handed.then((names) => names.forEach(tell)));
    }
  }

  async #remove(ids: readonly string[]): Promise<void> {
    for (const id of ids) await this.#side.disconnect(id);
    if (this.#isRemoving) return;
    this.#isRemoving = true;
    const removed = this.store.write(async (db) => {
      await this.messages.tellIn(db, MEMBERS, null);
      return removeExpired(db, ids);
    });
    const announce = (names: string[]): Promise<void> => {
      for (const name of names)
        this.log.warning(`The lease of the master ${name} has run out. Its work is taken over.`);
      return this.#readMembers();
    };
    this.#inBackground(
      removed.then(announce).finally(() => {
        this.#isRemoving = false;
      }),
    );
  }

  #lost(): void {
    if (!this.stopping.aborted) this.news.emit("lost");
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((error) => this.stopping.aborted || this.log.error(`The cluster's upkeep failed: ${messageOf(error)}`));
  }
}
