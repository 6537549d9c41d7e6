// Requests and notices, both ways, over any channel.

import { ArgumentError, messageOf, type Place, UnknownFunctionError, UserError } from "../errors.ts";
import type { Channel } from "./channel.ts";
import { decode, encode } from "./codec.ts";
import { checkWeight } from "./weight.ts";

/** The link ended before the answer came. The other end may or may not have done the work. */
export class LinkClosedError extends UserError {}

/** The reason for which a link ends when its heartbeats stop. */
export const WENT_SILENT = "the other end went silent";

/** A request, as its handler sees it. */
export interface Incoming<Item = unknown> {
  /** Aborted when the asker gives up or the link ends. */
  readonly signal: AbortSignal;
  /** The size of its frame, if it came in one. */
  readonly bytes?: number;
  /** Sends an item ahead of the answer. Await it to go no faster than the asker reads. */
  progress(item: Item): Promise<void>;
  /** Set it if nobody waits for the answer. An empty one then leaves with the next frame, at the latest a heartbeat. */
  isUnhurried?: boolean;
}

export type Dispatch = (method: string, params: unknown, incoming: Incoming) => unknown;

export interface RequestOptions<Item = unknown> {
  readonly signal?: AbortSignal;
  onProgress?(item: Item): void;
}

export interface PeerOptions {
  /** Answers the other end. What it throws is thrown there. */
  readonly dispatch?: Dispatch;
  /** Beat this often, and end the link within three silent periods. Both ends must ask for it. */
  readonly heartbeatMs?: number;
  /** The link is ended rather than hold more than this for an end that does not read. */
  readonly maxBufferedBytes?: number;
  /** A larger frame is refused here, so that it costs one call and not the link. */
  readonly maxFrameBytes?: number;
  /** Requests beyond this many unanswered ones are refused. */
  readonly maxIncoming?: number;
  /** Told of a handler's errors that are not a `UserError`. */
  onFault?(error: unknown, method: string): void;
}

const [REQUEST, NOTICE, ANSWER, ERROR, PROGRESS, ABORT, BEAT] = [0, 1, 2, 3, 4, 5, 6];
const ERRORS = [ArgumentError, UnknownFunctionError, UserError];
/** The third silent period is cut short, so that late timers do not take the whole beyond three. */
const LAST_PERIOD = 0.85;
const HIGH_WATER_BYTES = 1 << 20;
/** By how much two clocks may drift apart: one part in a thousand. */
const DRIFT = 0.001;

export function describeError(error: unknown): unknown[] {
  const kind = ERRORS.findIndex((type) => error instanceof type);
  return error instanceof UserError ? [kind, error.reason, error.place] : [kind, messageOf(error)];
}

export function rebuildError(described: unknown): Error {
  const [kind, reason, place] = described as [number, string, Place | undefined];
  const type = ERRORS[Number(kind)];
  return type ? new type(String(reason), place) : new Error(String(reason));
}

interface Waiting extends RequestOptions {
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/** A class, since a literal with a getter costs a kilobyte that only a full collection frees. */
class Served implements Incoming {
  readonly controller = new AbortController();
  isUnhurried = false;

  constructor(
    readonly bytes: number,
    readonly progress: Incoming["progress"],
  ) {}

  get signal(): AbortSignal {
    return this.controller.signal;
  }
}

export class Peer {
  /** Gives the reason once the link has ended. */
  readonly closed: Promise<string>;
  readonly #waiting = new Map<number, Waiting>();
  readonly #serving = new Map<unknown, AbortController>();
  #timer?: NodeJS.Timeout;
  #announceClose!: (reason: string) => void;
  #reason?: string;
  /** The leaving of the last frame that was sent above the high-water mark. */
  #backlog?: Promise<void>;
  /** The request whose unhurried answer has not left. */
  #held?: number;
  #lastId = 0;
  #silentBeats = 0;
  #clock = { remote: Number.NEGATIVE_INFINITY, local: 0 };

  constructor(
    private readonly channel: Channel,
    private readonly options: PeerOptions = {},
  ) {
    this.closed = new Promise((resolve) => {
      this.#announceClose = resolve;
    });
    channel.listen({
      onFrame: (frame) => this.#receive(frame),
      onBytes: () => this.#heard(),
      onClose: (reason) => this.close(reason),
    });
    if (!options.heartbeatMs) return;
    this.beatEvery(options.heartbeatMs);
    this.#send([BEAT, performance.now()]);
  }

  /** Changes `heartbeatMs`, once both ends have agreed on another. */
  beatEvery(ms: number): void {
    clearInterval(this.#timer);
    if (this.isOpen) this.#timer = setInterval(() => this.#beat(ms), ms).unref();
  }

  get isOpen(): boolean {
    return this.#reason === undefined;
  }

  /** A time that the other end's `performance.now()` has surely reached, judging by its heartbeats. */
  remoteNow(): number {
    return this.#clock.remote + (performance.now() - this.#clock.local) * (1 - DRIFT);
  }

  request(method: string, params?: unknown, { signal, onProgress }: RequestOptions = {}): Promise<unknown> {
    const id = ++this.#lastId;
    const answer = new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (!this.isOpen) throw this.#closedError();
      this.#waiting.set(id, { resolve, reject, onProgress });
      try {
        this.#send([REQUEST, id, method, params]);
      } catch (error) {
        this.#take(id)?.reject(error);
      }
    });
    if (!signal) return answer;
    const abort = (): void => {
      this.#take(id)?.reject(signal.reason);
      this.#send([ABORT, id]);
    };
    signal.addEventListener("abort", abort);
    return answer.finally(() => signal.removeEventListener("abort", abort));
  }

  /** Like a request, but with no answer; on a link that has ended it does nothing. */
  notify(method: string, params?: unknown): void {
    this.#send([NOTICE, 0, method, params]);
  }

  /** Resolves once the other end has taken most of what was sent so far, or never can. */
  async caughtUp(): Promise<void> {
    await this.#backlog;
  }

  close(reason = "this end closed it"): void {
    if (!this.isOpen) return;
    this.#reason = reason;
    clearInterval(this.#timer);
    this.channel.close();
    for (const id of this.#waiting.keys()) this.#take(id)?.reject(this.#closedError());
    for (const controller of this.#serving.values()) controller.abort(this.#closedError());
    this.#announceClose(reason);
  }

  #closedError(): Error {
    return new LinkClosedError(`The connection ended: ${this.#reason}.`);
  }

  #take(id: number): Waiting | undefined {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    return waiting;
  }

  #send(message: unknown[]): void {
    const { maxBufferedBytes = 256 << 20, maxFrameBytes = Number.POSITIVE_INFINITY } = this.options;
    if (this.isOpen && this.channel.buffered() > maxBufferedBytes) this.close("the other end does not read");
    if (!this.isOpen) return;
    this.#sendHeld();
    const frame = encode(message);
    if (frame.length > maxFrameBytes) {
      throw new UserError(
        `A message of ${frame.length} bytes is over the limit of ${maxFrameBytes} (max_message_size).`,
      );
    }
    checkWeight(frame, maxFrameBytes);
    if (this.channel.buffered() + frame.length < HIGH_WATER_BYTES) this.channel.send(frame);
    else this.#backlog = new Promise((resolve) => this.channel.send(frame, () => resolve()));
  }

  #sendHeld(): void {
    const held = this.#held;
    this.#held = undefined;
    if (held !== undefined) this.#send([ANSWER, held, undefined]);
  }

  #heard(): void {
    this.#silentBeats = 0;
  }

  /** Counting beats, not time, means that a pause of this process is not held against the other. */
  #beat(periodMs: number): void {
    if (++this.#silentBeats === 2) {
      const closeIfSilent = (): unknown => this.#silentBeats >= 2 && this.close(WENT_SILENT);
      setTimeout(closeIfSilent, periodMs * LAST_PERIOD).unref();
    }
    this.#send([BEAT, performance.now()]);
  }

  #receive(frame: Uint8Array): void {
    if (!this.isOpen) return;
    this.#heard();
    try {
      checkWeight(frame, this.options.maxFrameBytes ?? Number.POSITIVE_INFINITY);
      const [kind, id, body, params] = decode(frame) as [number, number, unknown, unknown];
      if (typeof id !== "number") throw new Error("it has no number");
      if ((kind === REQUEST || kind === NOTICE) && typeof body === "string") {
        void this.#serve(kind === REQUEST ? id : undefined, body, params, frame.length);
      } else if (kind === ANSWER) this.#take(id)?.resolve(body);
      else if (kind === ERROR) {
        const error = rebuildError(body);
        this.#take(id)?.reject(error);
      } else if (kind === PROGRESS) this.#waiting.get(id)?.onProgress?.(body);
      else if (kind === ABORT) this.#serving.get(id)?.abort();
      else if (kind !== BEAT) throw new Error("it is of no known kind");
      else if (id > this.remoteNow()) this.#clock = { remote: id, local: performance.now() };
    } catch (error) {
      this.close(`a frame could not be handled (${messageOf(error).slice(0, 200)})`);
    }
  }

  async #serve(id: number | undefined, method: string, params: unknown, bytes: number): Promise<void> {
    const { dispatch, maxIncoming = 4096, onFault } = this.options;
    const key = id ?? Symbol();
    if (this.#serving.has(key)) return this.close("a request's number was used twice");
    const incoming = new Served(bytes, (item) => this.#progress(id, item));
    this.#serving.set(key, incoming.controller);
    try {
      if (this.#serving.size > maxIncoming) throw new UserError(`Over ${maxIncoming} requests are open at once.`);
      if (!dispatch) throw new UserError(`There is no method '${method}'.`);
      const answer = await dispatch(method, params, incoming);
      if (id === undefined) return;
      if (incoming.isUnhurried && answer === undefined && this.#timer && this.#held === undefined) this.#held = id;
      else this.#send([ANSWER, id, answer]);
    } catch (error) {
      if (!(error instanceof UserError) && !incoming.signal.aborted) onFault?.(error, method);
      if (id !== undefined) this.#refuse(id, error);
    } finally {
      this.#serving.delete(key);
    }
  }

  #refuse(id: number, error: unknown): void {
    try {
      this.#send([ERROR, id, describeError(error)]);
    } catch (tooLarge) {
      this.#send([ERROR, id, describeError(tooLarge)]);
    }
  }

  async #progress(id: number | undefined, item: unknown): Promise<void> {
    if (id === undefined) return;
    this.#send([PROGRESS, id, item]);
    await this.caughtUp();
  }
}
