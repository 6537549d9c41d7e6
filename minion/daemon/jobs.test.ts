import { expect, onTestFinished, test } from "vitest";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { toDict, type Value } from "../../shared/values/value.ts";
import { type TestContext, testContext } from "../../test/support/context.ts";
import { until } from "../../test/support/scratch.ts";
import { Jobs } from "./jobs.ts";
import { Ledger } from "./ledger.ts";
import type { Uplink } from "./remote.ts";

const site = () => testContext({ options: { file_client: "remote" } });

/** Only functions that are answered in the daemon run here. */
function jobsOf({ config, log, grains }: TestContext, { pillar = {}, acknowledges = true } = {}) {
  const sent: ResultMessage[] = [];
  const jobs = new Jobs({
    config,
    log,
    uplink: {} as Uplink,
    dispatch: () => {},
    inForce: () => ({ grains, pillar: toDict(pillar), environment: new Map() }),
    send: (result) => new Promise((resolve) => sent.push(result) && acknowledges && resolve(null)),
  });
  onTestFinished(() => jobs.close());
  const start = (jid: string, name: string, args: Value[] = [], isExpired = false) =>
    jobs.start({ jid, user: "root", startBy: 0, call: { function: name, args, kwargs: new Map() } }, isExpired);
  return {
    jobs,
    sent,
    start,
    resultOf: (jid: string) => until(`job ${jid}`, () => sent.find((one) => one.jid === jid)),
  };
}

test("a duplicate is never started again, and an expired job never at all", async () => {
  const { jobs, sent, start, resultOf } = jobsOf(site());
  const twice = [start("1", "saltutil.term_job", ["0"]), start("1", "saltutil.term_job", ["0"])];
  expect(await Promise.all(twice)).toEqual(["started", "started"]);
  await until("the acknowledgement", () => jobs.account.jobs.length === 0);
  expect(await start("1", "saltutil.term_job", ["0"], true)).toBe("started");
  expect(await start("2", "saltutil.term_job", ["0"], true)).toBe("expired");
  await start("3", "saltutil.find_job", ["jid=0"]);
  expect(await resultOf("3")).toMatchObject({ value: new Map(), retcode: 0 });
  expect(sent.map(({ jid }) => jid)).toEqual(["1", "3"]);
});

test("the next daemon sends a result that was not acknowledged, and reports work that left none as lost", async () => {
  const context = site();
  const before = jobsOf(context, { acknowledges: false });
  await before.start("1", "saltutil.term_all_jobs");
  await before.resultOf("1");
  before.jobs.close();
  const ledger = new Ledger(context.config);
  ledger.begin("2", true);
  ledger.close();

  const after = jobsOf(context, { acknowledges: false });
  expect(after.jobs.account).toEqual({ ledger: ledger.id, jobs: ["1", "2"] });
  expect(await after.resultOf("1")).toMatchObject({ value: [], retcode: 0 });
  expect(await after.resultOf("2")).toMatchObject({ lost: true, retcode: 1 });
});

test("a blackout refuses all but its whitelist", async () => {
  const pillar = { minion_blackout: true, minion_blackout_whitelist: ["saltutil.running"] };
  const { start, resultOf } = jobsOf(site(), { pillar });
  await Promise.all([start("1", "saltutil.running"), start("2", "saltutil.kill_all_jobs")]);
  expect(await resultOf("1")).toMatchObject({ value: [], retcode: 0 });
  expect(await resultOf("2")).toMatchObject({ value: expect.stringContaining("blackout"), retcode: 1 });
});
