import { expect, test } from "vitest";
import { startApi } from "../support/api.ts";
import { V1Client } from "../support/v1.ts";
import { FOR_EVER, samples } from "./sample.ts";

test("the runs of the first release are drawn, and its unfinished one gains its graph", async () => {
  const { files } = samples().find(({ name }) => name === "store-1");
  const api = await startApi({ files, masterOptions: { ...FOR_EVER, store: "sqlite" } });
  const admin = new V1Client(
    () => api.url,
    () => api.token(),
  );
  const runs = await admin.all("listRuns", {});
  await api.ok("salt-run event.send sample/go '{word: go}'");
  const results = [];
  for (const { id, status } of runs) {
    const { steps } = await admin.ended(id);
    expect(steps.length).toBeGreaterThan(0);
    expect(steps.map(({ line }) => line !== undefined)).toEqual(steps.map(() => status === "running"));
    for (const { key } of steps) results.push(...(await admin.ask("getStep", { id, query: { key } })).results);
  }
  expect(runs.map(({ status }) => status)).toContain("running");
  expect(results).toContainEqual(
    expect.objectContaining({ status: "succeeded", function: expect.stringMatching(/\./) }),
  );
});
