import fs from "node:fs";
import { expect, test } from "vitest";
import { call, type Keywords } from "../../shared/functions/call.ts";
import { toDict, toPlain } from "../../shared/values/value.ts";
import { type TestContext, testContext } from "../../test/support/context.ts";
import { converges } from "../../test/support/converges.ts";
import { unsavedFile } from "./files.ts";
import { Table } from "./table.ts";

const run = async (context: TestContext, name: string, kwargs: Keywords = {}) =>
  toPlain(await call(context, name, [], kwargs));
const listing = (context: TestContext, module: string) => ({
  observe: () => run(context, `${module}.list`),
  sameChanges: true,
});

test("the schedule's states converge", async () => {
  const context = testContext();
  const job = { name: "tidy", function: "cmd.run", job_args: ["0644"], job_kwargs: { cwd: "/" } };
  const how = listing(context, "schedule");
  expect((await converges(context, "schedule.present", { ...job, hours: 1 }, how)).applied.changes).toEqual({
    tidy: "added",
  });
  const { applied } = await converges(context, "schedule.present", { ...job, cron: "0 3 * * *" }, how);
  const usual = {
    name: "tidy",
    function: "cmd.run",
    args: ["0644"],
    kwargs: { cwd: "/" },
    maxrunning: 1,
    enabled: true,
    jid_include: true,
  };
  expect(applied.changes).toEqual({ tidy: { old: { ...usual, hours: 1 }, new: { ...usual, cron: "0 3 * * *" } } });
  for (const state of ["disabled", "enabled", "absent"])
    await converges(context, `schedule.${state}`, { name: "tidy" }, how);
});

test("the beacons' states converge, and only what is saved outlasts a restart", async () => {
  const context = testContext();
  const how = listing(context, "beacons");
  await converges(context, "beacon.present", { name: "memusage", percent: "80%", save: true }, how);
  await converges(context, "beacon.present", { name: "memusage", percent: "90%" }, how);
  for (const state of ["disabled", "enabled", "absent"])
    await converges(context, `beacon.${state}`, { name: "memusage" }, how);
  fs.rmSync(unsavedFile(context.config, "beacons"));
  expect(await run(context, "beacons.list", { return_yaml: false })).toEqual({ memusage: [{ percent: "80%" }] });
});

test("what could not run, and a change to the pillar's entries, are refused", async () => {
  const context = testContext({ pillar: { schedule: { given: { function: "test.ping", hours: 1 } } } });
  const refusal = (why: string) => ({ result: false, comment: expect.stringContaining(why), changes: {} });
  expect(await run(context, "schedule.add", { name: "x", function: "test.ping", when: "soon" })).toEqual(
    refusal("not a time"),
  );
  expect(await run(context, "schedule.delete", { name: "given" })).toEqual(refusal("from the pillar"));
  expect(await run(context, "beacons.add", { name: "load", beacon_data: [] })).toEqual(
    refusal("'averages' is required"),
  );
  expect(await run(context, "schedule.purge")).toEqual({ result: true, comment: [], changes: {} });
  expect(await run(context, "schedule.is_enabled", { name: "given" })).toEqual({
    function: "test.ping",
    hours: 1,
    enabled: true,
  });
});

test("a change to a configured entry gives way to an edit of the configuration", async () => {
  const context = testContext({ options: { schedule: { job: { function: "test.ping", hours: 1 } } } });
  await run(context, "schedule.delete", { name: "job" });
  expect(await run(context, "schedule.list")).toBe("schedule: {}\n");
  const written = toDict({ schedule: { job: { function: "test.ping", hours: 2 } } });
  expect(new Table({ ...context.config, written }, "schedule", new Map()).all).toEqual(written.get("schedule"));
});
