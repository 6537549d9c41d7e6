import { anyValue, dict, flag, integer, listOf, optional, text } from "../../shared/functions/args.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import { argumentList, maskCall } from "../../shared/functions/secrets.ts";
import { scheduleUser } from "../../shared/schedule/words.ts";
import { toDict } from "../../shared/values/value.ts";
import { announceReply } from "../jobs/events.ts";
import { JobRecords } from "../jobs/records.ts";
import { defineAsk, perMaster } from "../services.ts";
import type { Database } from "../store/store.ts";

const REMEMBERED_MS = 24 * 3_600_000;

const recordsOf = perMaster(({ store }) => new JobRecords(store));

async function remember(db: Database, report: { minion: string; jid: string }): Promise<void> {
  const received = Date.now();
  await db
    .deleteFrom("schedule_reports")
    .where("received", "<", received - REMEMBERED_MS)
    .execute();
  await db
    .insertInto("schedule_reports")
    .values({ ...report, received })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export const report = defineAsk({
  summary: "Keep the result of a job that this minion's schedule ran. It gets a job id of the master's.",
  effect: "idempotent",
  args: {
    jid: text("The minion's own id for it."),
    schedule: text(),
    fun: text(),
    args: listOf(anyValue()),
    kwargs: dict(),
    started: integer(),
    metadata: optional(dict()),
    cache: flag("False only fires its event."),
    value: anyValue(),
    retcode: integer(),
    output: optional(text()),
    lost: optional(flag()),
  },
  async run({ schedule, fun, args, kwargs, started, metadata, cache, value, retcode, output, ...sent }, master) {
    const { minion, store, bus } = master;
    const key = { minion, jid: sent.jid.slice(0, 20) };
    const known = await store.read((db) =>
      db
        .selectFrom("schedule_reports")
        .select("jid")
        .where((eb) => eb.and(key))
        .execute(),
    );
    if (known.length) return;
    const [jid, shown] = [master.jobs.newJid(), maskCall({ function: fun, args, kwargs })];
    const job = {
      ...{ jid, call: shown, shown, user: scheduleUser(schedule), durable: true },
      target: { expression: minion, type: "glob" },
      // By a minion's clock, a job could expire at once or never.
      started: Math.min(Date.now(), Math.max(started, Date.now() - REMEMBERED_MS / 2)),
      extra: metadata && toDict({ metadata }),
    };
    const status = sent.lost ? "lost" : retcode === 0 ? "succeeded" : "failed";
    const reply: Reply = { minion, jid, status, value, retcode, output };
    const records = recordsOf(master);
    const rows = cache ? [records.add(job, []), records.settle(reply, true)] : [];
    const stored = Promise.all([...rows, store.write((db) => remember(db, key))]);
    records.noteHighstate(job, reply);
    announceReply(bus.alongside(stored), job, reply, {
      schedule,
      tgt: minion,
      tgt_type: "glob",
      arg: argumentList(shown),
    });
    await stored;
  },
});
