// Jobs that the master lists and does not send: those carried over SSH, and its own runners and wheel functions.
import { messageOf } from "../../shared/errors.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import { argumentList, maskCall } from "../../shared/functions/secrets.ts";
import { announceJob, announceReply, announceWork } from "./events.ts";
import type { JobRequest, Jobs, Noted } from "./jobs.ts";
import type { JobParts } from "./parts.ts";
import type { StoredJob } from "./records.ts";

export class Notebook {
  constructor(
    private readonly parts: JobParts,
    /** Checks an id, and says whether it is new. */
    private readonly claim: (jid: string) => boolean,
    private readonly isClosed: () => boolean,
  ) {}

  async note({ jid, call, target, user, extra }: JobRequest & { jid: string }, news: Noted): Promise<void> {
    const { records, bus, describe } = this.parts;
    const isNew = this.claim(jid);
    const shown = maskCall(call, await describe("function", call.function));
    const job: StoredJob = { jid, call: shown, shown, target, user, extra, started: Date.now(), durable: false };
    const stored = Promise.all([records.add(job, []), "reply" in news && records.settle(news.reply, false)]);
    if ("reply" in news) {
      records.noteHighstate(job, news.reply);
      // With no `new` event before it, the `ret` event says what the job was.
      const about = { tgt: target.expression, tgt_type: target.type, arg: argumentList(shown) };
      announceReply(bus.alongside(stored), job, news.reply, isNew ? about : {});
    } else if (isNew) announceJob(bus.alongside(stored), job, news.minions);
    await stored;
  }

  async record(...[kind, { jid, call, user, continued }, work]: Parameters<Jobs["record"]>): Promise<Outcome> {
    const { id, records, bus, describe } = this.parts;
    this.claim(jid);
    const definition = await describe(kind, call.function);
    const shown = { ...maskCall(call, definition), function: `${kind}.${call.function}` };
    const target = { expression: id, type: "list" };
    const job: StoredJob = { jid, call: shown, shown, target, user, started: Date.now(), durable: false };
    const unheard = (error: unknown): void => this.parts.log.error(`Job ${jid} was not stored: ${messageOf(error)}`);
    const finish = (outcome: Outcome): void => {
      const reply: Reply = { ...outcome, minion: id, jid, status: outcome.retcode === 0 ? "succeeded" : "failed" };
      if (this.isClosed()) return;
      const settled = records.settle(reply, false);
      settled.catch(unheard);
      announceWork(bus.alongside(settled), kind, job, reply);
    };
    // Nothing waits for the store, so that an operator can still look around when the disk is full.
    records.add(job, []).catch(unheard);
    if (!continued) announceWork(bus, kind, job);
    try {
      const outcome = await work();
      finish(outcome);
      return outcome;
    } catch (error) {
      finish({ value: messageOf(error), retcode: 1 });
      throw error;
    }
  }
}
