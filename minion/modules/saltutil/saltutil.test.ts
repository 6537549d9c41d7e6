import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";

test("a tree with no custom modules syncs, and one with some names them", async () => {
  expect(toPlain(await call(testContext(), "saltutil.sync_all"))).toMatchObject({ modules: [], states: [] });
  const context = testContext({ files: { "_modules/shop.py": "", "_states/README": "" } });
  await expect(call(context, "saltutil.sync_all")).rejects.toThrow("not loaded: salt://_modules/shop.py (base).");
  expect(await call(context, "saltutil.sync_states")).toEqual([]);
  expect(await call(context, "saltutil.sync_modules", [], { extmod_blacklist: { modules: "shop" } })).toEqual([]);
});
