// Reads the bus from a stored cursor, and stores a reaction for each match. The rules are stored too: an event that
// came just before a crash meets the rules of its time, and a new rule never answers an old event.
import fs from "node:fs";
import { messageOf } from "../../shared/errors.ts";
import { sleepUntil } from "../../shared/functions/journal.ts";
import { reactionOf } from "../../shared/functions/reacting.ts";
import type { BusEvent } from "../bus/bus.ts";
import type { Master } from "../services.ts";
import type { Fresh, Period, ReactionRecords } from "./records.ts";
import { configuredRules, type Rule, rulesFile, sourcesFor } from "./rules.ts";

/** The most events without a match that are read again after a restart. */
const UNNOTED_EVENTS = 1000;
const RETRY_MS = 5000;

/** As in Salt, the runners that the reactor itself runs set nothing off. */
const isOwn = ({ tag, sender, user }: BusEvent): boolean =>
  !sender && reactionOf(user) !== undefined && /^salt\/(run|wheel|reactor)\/\d{20}\//.test(tag);

export class Intake {
  #rules: readonly Rule[] = [];
  #isLeader = true;
  #periods: readonly Period[] = [];
  #cursor = 0;
  #isReading = false;
  #fileStamp?: string;

  constructor(
    private readonly master: Master,
    private readonly records: ReactionRecords,
    private readonly onReaction: (reaction: Fresh) => void,
  ) {}

  get isLeader(): boolean {
    return this.#isLeader;
  }

  /** Throws if the configured rules are unusable. */
  async open(): Promise<void> {
    this.#hasFileChanged();
    const rules = configuredRules(this.master.config);
    ({ cursor: this.#cursor, periods: this.#periods } = await this.records.position());
    await this.setRules(rules);
  }

  async rules(): Promise<readonly Rule[]> {
    await this.#readFileAgain(this.master.bus.cursor());
    return this.#rules;
  }

  setRules(rules: readonly Rule[], after = this.master.bus.cursor()): Promise<void> {
    this.#rules = rules;
    const earlier = this.#periods.filter((period) => period.after < after);
    const all = [...earlier, { after, rules: this.#isLeader ? rules : [] }];
    this.#periods = all.filter((_, index) => (all[index + 1]?.after ?? Number.POSITIVE_INFINITY) > this.#cursor);
    // A master with no rules does not pay for reading its bus.
    const first = this.#periods.find((period) => period.rules.length > 0 || rulesFile(this.master.config));
    if (!first) this.#periods = [];
    const stored = this.records.keepRules(this.#periods);
    if (first && !this.#isReading) void this.#keepReading(Math.max(this.#cursor, first.after));
    return stored;
  }

  /** Events that come while this master is not the leader get no reaction. */
  setLeader(isLeader: boolean): Promise<void> {
    this.#isLeader = isLeader;
    return this.setRules(this.#rules);
  }

  #hasFileChanged(): boolean {
    const file = rulesFile(this.master.config);
    const stat = file ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
    const before = this.#fileStamp;
    this.#fileStamp = stat && `${stat.ino} ${stat.size} ${stat.ctimeMs}`;
    return this.#fileStamp !== before;
  }

  async #readFileAgain(after: number): Promise<void> {
    let rules: Rule[] | undefined;
    try {
      if (this.#hasFileChanged()) rules = configuredRules(this.master.config);
    } catch (error) {
      this.master.log.error(`The reactor keeps its rules as they were. ${messageOf(error)}`);
    }
    if (rules) await this.setRules(rules, after);
  }

  async #keepReading(from: number): Promise<void> {
    const { bus, log, stopping } = this.master;
    [this.#isReading, this.#cursor] = [true, from];
    while (!stopping.aborted) {
      try {
        for await (const event of bus.follow({ after: this.#cursor }, stopping)) await this.#take(event);
      } catch (error) {
        if (!stopping.aborted) log.error(`The reactor is held up, and will try again: ${messageOf(error)}`);
        await sleepUntil(Date.now() + RETRY_MS, stopping);
      }
    }
  }

  async #take(event: BusEvent): Promise<void> {
    const { sequence, tag } = event;
    await this.#readFileAgain(sequence - 1);
    const rules = this.#periods.findLast(({ after }) => after < sequence)?.rules ?? [];
    const sources = isOwn(event) ? [] : sourcesFor(rules, tag);
    const reactions = sources.map((source) => ({ id: this.master.jobs.newJid(), source, event }));
    const isDue = reactions.length > 0 || sequence % UNNOTED_EVENTS === 0;
    if (isDue && (await this.records.claimEvent(sequence, reactions))) reactions.forEach(this.onReaction);
    this.#cursor = sequence;
  }
}
