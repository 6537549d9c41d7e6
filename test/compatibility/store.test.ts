import { describe, expect, test } from "vitest";
import { MIGRATIONS } from "../../master/store/migrations.ts";
import { startApi } from "../support/api.ts";
import { FOR_EVER, samples } from "./sample.ts";
import { expectWhole } from "./whole.ts";

test("every format has a sample", () => {
  const formats = MIGRATIONS.map((_, index) => `store-${index + 1}`);
  expect(new Set(samples().map(({ name }) => name)), "Run 'npm run sample'.").toEqual(new Set(formats));
});

describe.each(samples())("$name", (sample) => {
  test("opens whole", async () => {
    await expectWhole(await startApi({ files: sample.files, masterOptions: { ...FOR_EVER, store: "sqlite" } }), sample);
  });
});
