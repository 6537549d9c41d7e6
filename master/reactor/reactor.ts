// Carries each stored reaction to its end: render, store the plan, act, store the outcome. After a restart it goes on
// from whichever of these was stored last.

import { messageOf, UserError } from "../../shared/errors.ts";
import { sleepUntil } from "../../shared/functions/journal.ts";
import { userOfReaction } from "../../shared/functions/reacting.ts";
import { Lanes } from "../../shared/host/lanes.ts";
import type { Question } from "../cluster/topic.ts";
import { type Master, perMaster } from "../services.ts";
import { startAction, type Wait } from "./act.ts";
import { Brake } from "./brake.ts";
import { Intake } from "./intake.ts";
import { type Action, type Ending, type Reaction, type Rendering, statusOf, troublesOf } from "./reaction.ts";
import { reactorOptions } from "./reactor.options.ts";
import type { render } from "./reactor.tasks.ts";
import { ReactionRecords } from "./records.ts";
import { configuredRules, type Rule } from "./rules.ts";

const RETRY_MS = 5000;
/** How often a reaction that is waited for is looked at. Another master may carry it. */
const LOOK_MS = 200;

export class Reactor {
  readonly records: ReactionRecords;
  readonly intake: Intake;
  readonly #brake: Brake;
  readonly #lanes = new Lanes();
  #announceOpen!: () => void;
  readonly #opened = new Promise<void>((resolve) => {
    this.#announceOpen = resolve;
  });
  /** In a cluster only the leader reacts, so these are asked of it. */
  readonly rules: (_?: undefined) => Promise<readonly Rule[]>;
  readonly setRules: (rules: readonly Rule[]) => Promise<void>;
  readonly setReacting: (isReacting: boolean) => Promise<void>;
  /** Answers the event of a reaction again, from the files as they are now. Gives the id of the new reaction. */
  readonly replay: (replay: { of: string; by: string }) => Promise<string>;

  constructor(private readonly master: Master) {
    this.records = new ReactionRecords(master.store);
    this.#brake = new Brake(master, this.records);
    this.intake = new Intake(master, this.records, ({ id, event }) => this.#queue(id, event.sender));
    this.rules = this.#byLeader({ name: "reactor.rules" }, () => this.intake.rules());
    this.setRules = this.#byLeader({ name: "reactor.setRules" }, (rules) => this.intake.setRules(rules));
    this.setReacting = this.#byLeader({ name: "reactor.setReacting" }, (value) => this.intake.setLeader(value));
    this.replay = this.#byLeader({ name: "reactor.replay" }, ({ of, by }) => this.#replay(of, by));
  }

  #byLeader<Params, Answer>(
    question: Question<Params, Answer>,
    work: (params: Params) => Promise<Answer>,
  ): (params: Params) => Promise<Answer> {
    return this.master.cluster?.byLeader(question, (params) => this.#opened.then(() => work(params))) ?? work;
  }

  /** From here on, events that match are stored. If the rules are unusable, it throws before it has done anything. */
  async open(): Promise<void> {
    configuredRules(this.master.config);
    for (const { id, sender } of await this.records.unfinished()) this.#queue(id, sender);
    await this.intake.open();
    this.#announceOpen();
  }

  /** From here on, they are acted on. */
  begin(): void {
    this.#lanes.open(Math.max(1, reactorOptions.read(this.master.config).reactor_renders));
  }

  async #replay(of: string, by: string): Promise<string> {
    const { source, event, ended } = await this.records.get(of);
    if (!ended) throw new UserError(`Reaction ${of} has not ended yet.`);
    const id = this.master.jobs.newJid();
    await this.records.add({ id, source, event: { ...event, replay: { of, by } } });
    this.#queue(id, event.sender);
    return id;
  }

  async ended(id: string, signal: AbortSignal): Promise<Reaction> {
    for (;;) {
      const reaction = await this.records.get(id);
      if (reaction.ended || signal.aborted) return reaction;
      await sleepUntil(Date.now() + LOOK_MS, signal);
    }
  }

  /** The reactions to one sender's events start in the order of those events. */
  #queue(id: string, sender = ""): void {
    this.#lanes.add(sender, async () => {
      const finish = await this.#insist(id, () => this.#start(id));
      if (finish) void finish();
    });
  }

  /** What fails here is the store, as on a full disk. Nothing is dropped for that: the work waits. */
  async #insist<T>(id: string, work: () => Promise<T>): Promise<T | undefined> {
    const { log, stopping } = this.master;
    while (!stopping.aborted) {
      try {
        return await work();
      } catch (error) {
        if (!stopping.aborted) log.error(`Reaction ${id} is held up, and will go on: ${messageOf(error)}`);
        await sleepUntil(Date.now() + RETRY_MS, stopping);
      }
    }
    return undefined;
  }

  /** Starts its actions, and gives what waits for them and stores the outcome. */
  async #start(id: string): Promise<() => Promise<void>> {
    const stored = await this.records.get(id);
    const isNews = stored.plan ? true : await this.#plan(stored);
    const { actions } = stored.plan ? stored : await this.records.get(id);
    const waits = new Map<number, Wait>();
    for (const [position, action] of actions.entries()) {
      if (action.status !== "waiting" && action.status !== "running") continue;
      const isFirst = await this.#insist(id, () => this.records.claimAction(id, position));
      this.master.stopping.throwIfAborted();
      const acting = { master: this.master, user: userOfReaction(id), isFirst: isFirst === true };
      const wait = await startAction(action, acting).catch((error) => () => Promise.reject(error));
      const ending = wait().catch((error): Ending => ({ status: "failed", comment: this.#explain(error) }));
      waits.set(position, () => ending);
    }
    return async () => {
      const keep = async ([position, wait]: [number, Wait]): Promise<void> =>
        this.records.endAction(id, position, await wait().finally(() => this.master.stopping.throwIfAborted()));
      await Promise.all([...waits].map((one) => this.#insist(id, () => keep(one))));
      await this.#insist(id, () => this.#end(id, isNews));
    };
  }

  #explain(error: unknown): string {
    const { log, stopping } = this.master;
    if (!(error instanceof UserError) && !stopping.aborted) log.error(`A reaction failed: ${(error as Error)?.stack}`);
    return messageOf(error);
  }

  async #render({ id, source, event: { tag, data } }: Reaction): Promise<Rendering> {
    const seconds = reactorOptions.read(this.master.config).reactor_render_timeout;
    const [late, done] = [new AbortController(), new AbortController()];
    const why = `${source} was still rendering after ${seconds} s (reactor_render_timeout).`;
    if (seconds > 0)
      void sleepUntil(Date.now() + seconds * 1000, done.signal).then(() => late.abort(new UserError(why)));
    try {
      const options = { jid: id, user: userOfReaction(id), signal: late.signal };
      const rendering = await this.master.workers.run<typeof render>("reactor.render", { source, tag, data }, options);
      late.signal.throwIfAborted();
      return rendering;
    } catch (error) {
      return { wanted: [], errors: [late.signal.aborted ? why : this.#explain(error)], warnings: [] };
    } finally {
      done.abort();
    }
  }

  /** Says whether a bad outcome will be worth a message: a braked loop gets only one. */
  async #plan(reaction: Reaction): Promise<boolean> {
    const { jobs, log, stopping } = this.master;
    const { wanted, errors, warnings } = await this.#render(reaction);
    const { chain, isRepeat, braked, isNews = true } = await this.#brake.judge(reaction, wanted);
    // What a render makes of the daemon's stopping is not its outcome.
    stopping.throwIfAborted();
    const actions = wanted.map(
      (one): Action => ({ ...one, jid: jobs.newJid(), status: braked ? "braked" : "waiting" }),
    );
    const plan = { chain, warnings, errors: braked ? [...errors, braked] : errors };
    await this.records.claimPlan(reaction.id, plan, actions, isRepeat && !braked ? chain.root : undefined);
    for (const warning of warnings) log.warning(warning);
    return isNews;
  }

  async #end(id: string, isNews: boolean): Promise<void> {
    const { bus, log } = this.master;
    const { plan, actions, tag, source } = await this.records.get(id);
    const status = plan ? statusOf(plan, actions) : "failed";
    const stored = this.records.end(id, status);
    if (isNews && status !== "succeeded" && status !== "empty") {
      const errors = troublesOf({ plan, actions });
      log.error(`Reaction ${id} to ${tag} (${source}): ${status}. ${errors.join("\n")}`);
      bus.announce(
        `salt/reactor/${id}/error`,
        { reaction: id, event: tag, source, status, errors },
        undefined,
        userOfReaction(id),
      );
    }
    await stored;
  }
}

export const reactorOf = perMaster((master) => new Reactor(master));
