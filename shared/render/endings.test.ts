import { expect, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { toPlain } from "../values/value.ts";
import { renderSls } from "./pipeline.ts";

const render = async (text: string) =>
  toPlain((await renderSls(testContext(), { source: Buffer.from(text), path: "a.sls" })).data);

test.each(["\n", "", "\r\n", "\n   \n", "\n\n   "])(
  "a block that ends a file with %j has one line end",
  async (end) => {
    expect(await render(`key: |\n  text${end}`)).toEqual({ key: "text\n" });
  },
);

test("blanks and lines that a block keeps on purpose stay", async () => {
  expect(await render("key: |+\n  -- \n\n")).toEqual({ key: "-- \n\n" });
});

test("is_sorted", async () => {
  expect(await render("{{ [[1, 1, 2] | is_sorted, ['b', 'a'] | is_sorted] }}")).toEqual([true, false]);
});
