import fs from "node:fs";
import { expect, test } from "vitest";
import { readMapping } from "../../../shared/config/load.ts";
import { call } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";

test("jobs that each hold old grains lose none of each other's changes", async () => {
  const context = testContext();
  const jobs = Array.from({ length: 8 }, () => ({ ...context, grains: new Map(context.grains) }));
  await Promise.all(jobs.map((job, i) => call(job, "grains.append", ["site:racks", i])));
  const stored = toPlain(readMapping(`${context.root}/etc/grains`)) as { site: { racks: number[] } };
  expect(stored.site.racks.toSorted()).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test("a grains file that cannot be read is left as it is", async () => {
  const context = testContext();
  for (const content of ["a: [1\n", "- a list\n"]) {
    fs.writeFileSync(`${context.root}/etc/grains`, content);
    await expect(call(context, "grains.setval", ["b", 1])).rejects.toThrow("etc/grains");
    expect(fs.readFileSync(`${context.root}/etc/grains`, "utf8")).toBe(content);
  }
});

test("a grain that the options override is reported", async () => {
  const context = testContext();
  fs.writeFileSync(`${context.root}/etc/minion`, "grains: {tier: gold}\n");
  await call(context, "grains.setval", ["tier", "tin"]);
  expect(context.logged.join()).toContain("another source of grains overrides it");
});
