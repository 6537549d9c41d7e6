// Requests from one master to another, over messages.
import { UserError } from "../../shared/errors.ts";
import { describeError, rebuildError } from "../../shared/protocol/peer.ts";
import type { Messages } from "./messages.ts";
import type { Question, Topic } from "./topic.ts";

/** The master left the cluster before it answered. It may or may not have done the work. */
export class MemberGoneError extends UserError {}

const ASKED: Topic<{ id: number; name: string; params: unknown }> = { name: "asked" };
const ANSWERED: Topic<{ id: number; answer?: unknown; error?: unknown[] }> = { name: "answered" };

interface Waiting {
  readonly member: string;
  resolve(answer: unknown): void;
  reject(error: Error): void;
}

export class Questions {
  readonly #answerers = new Map<string, (params: never, asker: string) => unknown>();
  readonly #waiting = new Map<number, Waiting>();
  #lastId = 0;

  constructor(
    private readonly messages: Messages,
    private readonly self: string,
    private readonly isMember: (id: string) => boolean,
    stopping: AbortSignal,
  ) {
    messages.on(ASKED, (heard) => {
      for (const { sender, body } of heard) {
        this.#work(body.name, body.params, sender).then(
          (answer) => messages.tell(ANSWERED, { id: body.id, answer }, sender),
          // What the stopping causes is no answer. The asker sees this master leave, and turns to the next.
          (error) => stopping.aborted || messages.tell(ANSWERED, { id: body.id, error: describeError(error) }, sender),
        );
      }
    });
    messages.on(ANSWERED, (heard) => {
      for (const { body } of heard) {
        const waiting = this.#waiting.get(body.id);
        this.#waiting.delete(body.id);
        if (body.error === undefined) waiting?.resolve(body.answer);
        else waiting?.reject(rebuildError(body.error));
      }
    });
  }

  answer<Params, Answer>(
    { name }: Question<Params, Answer>,
    answerer: (params: Params, asker: string) => Answer | Promise<Answer>,
  ): void {
    this.#answerers.set(name, answerer);
  }

  /** A master may ask itself. */
  ask<Params, Answer>(member: string, { name }: Question<Params, Answer>, params: Params): Promise<Answer> {
    if (member === this.self) return this.#work(name, params, member) as Promise<Answer>;
    return new Promise((resolve, reject) => {
      if (!this.isMember(member)) return reject(gone());
      this.#waiting.set(++this.#lastId, { member, resolve: resolve as Waiting["resolve"], reject });
      this.messages.tell(ASKED, { id: this.#lastId, name, params }, member);
    });
  }

  /** Gives up on those who have left. */
  prune(): void {
    for (const [id, { member, reject }] of this.#waiting) {
      if (!this.isMember(member) && this.#waiting.delete(id)) reject(gone());
    }
  }

  async #work(name: string, params: unknown, asker: string): Promise<unknown> {
    const answerer = this.#answerers.get(name);
    if (!answerer) throw new UserError(`Another master of the cluster does not know '${name}'. Upgrade it.`);
    return answerer(params as never, asker);
  }
}

const gone = (): Error => new MemberGoneError("The master that was asked has left the cluster.");
