import { expect, test } from "vitest";
import { testContext } from "../../../test/support/context.ts";
import { applyState } from "../../../test/support/converges.ts";

const run = (args: Parameters<typeof applyState>[2]) => applyState(testContext(), "module.run", args);

test("the newer style calls one function twice, and fails on False", async () => {
  const outcome = await run({
    name: "x",
    "test.echo:a": ["one"],
    "test.false": null,
    "test.echo:b": [{ text: "two" }],
  });
  expect(outcome).toMatchObject({ result: false, changes: { "test.echo:a": "one", "test.echo:b": "two" } });
});

test("the older style takes args, kwargs and m_ names, and warns of the rest", async () => {
  expect((await run({ name: "test.arg", args: [1], kwargs: { k: 2 } })).changes).toEqual({
    ret: { args: [1], kwargs: { k: 2 } },
  });
  expect((await run({ name: "test.raise_exception", m_name: "KeyError", args: ["k"] })).comment).toBe("KeyError: k");
  expect((await run({ name: "test.echo", text: "x", txet: "y" })).warnings).toEqual([
    expect.stringContaining("'text'"),
  ]);
});

test.each([
  [{ retcode: 1 }, false],
  [{ inner: { result: false } }, false],
  [{ result: true, inner: { result: false } }, true],
  [null, true],
])("the older style judges %j as %s", async (text, result) => {
  expect((await run({ name: "test.echo", text })).result).toBe(result);
});
