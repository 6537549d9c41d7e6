import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toValue } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";

test("of jobs that swap the same value at once, one succeeds", async () => {
  const context = testContext();
  await call(context, "data.update", ["owner", null]);
  const swaps = await Promise.all([1, 2, 3, 4].map((job) => call(context, "data.cas", ["owner", job, null])));
  expect(swaps.filter(Boolean)).toHaveLength(1);
  expect(await call(context, "data.get", ["owner"])).toBe(swaps.indexOf(true) + 1);
});

test("values keep their types", async () => {
  const context = testContext();
  const value = toValue({ text: ["0644", "yes", "1:20", "a\n b \n", "é\t"], big: 2n ** 70n, half: 0.5 });
  await call(context, "data.update", ["k", value]);
  expect(await call(context, "data.get", ["k"])).toEqual(value);
});
