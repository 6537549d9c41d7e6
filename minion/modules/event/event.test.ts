import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toDict } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";

test("event.send gathers its data, and stays local with no master", async () => {
  const context = testContext({ pillar: { a: 1, secret: 2 } });
  await call(context, "event.send", ["app/up", toDict({ n: 1 })], {
    n: 0,
    m: 2,
    with_pillar: ["a"],
    with_grains: ["id"],
  });
  expect(await call(context, "event.fire_master", [toDict(), "app/up"])).toBe(false);
  const data = toDict({ grains: { id: "node1" }, pillar: { a: 1 }, n: 1, m: 2 });
  expect(context.events).toEqual([{ tag: "app/up", data, where: "local" }]);
});
